// Reject a proposal whose files haven't been written.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset
MATCH (proposal:Proposal {id: $id}) WHERE proposal.status <> 'rejected' AND proposal.written_at IS NULL
SET proposal.status = 'rejected', proposal.decided_by = $by, proposal.decided_at = datetime()
