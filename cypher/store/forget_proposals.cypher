// Remove these proposals' text. One whose files aren't written yet is rejected.
UNWIND $items AS id
MATCH (proposal:Proposal {id: id}) USING INDEX SEEK proposal:Proposal(id)
SET proposal.lock = true REMOVE proposal.lock
SET proposal += {diff: $text, reason: $text, exact: null},
    proposal.text = CASE WHEN proposal.text IS NOT NULL THEN $text END
WITH proposal WHERE proposal.status <> 'rejected' AND proposal.written_at IS NULL
SET proposal += {status: 'rejected', decided_by: 'bpos', decided_at: datetime()}
