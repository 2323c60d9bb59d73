// Note that an accepted proposal is in the pages.
MATCH (proposal:Proposal {id: $id})
SET proposal.written_at = coalesce(proposal.written_at, datetime())
