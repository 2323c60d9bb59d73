// Accept an open proposal, unless its skillset had one accepted too recently. Gives the time from which it may be.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset
OPTIONAL MATCH (accepted:Proposal {skillset: $skillset, status: 'accepted'})
WITH max(accepted.decided_at) + duration({seconds: $seconds}) AS allowed_at
MATCH (proposal:Proposal {id: $id})
FOREACH (_ IN CASE WHEN proposal.status = 'open' AND ($seconds = 0 OR coalesce(allowed_at <= datetime(), true)) THEN [1] END |
  SET proposal.status = 'accepted', proposal.decided_by = $by, proposal.decided_at = datetime()
)
RETURN proposal.status AS status, allowed_at
