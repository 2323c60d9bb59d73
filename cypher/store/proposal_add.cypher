// Store a proposal, unless one is open for that version of its page. One for an earlier version gives way to it.
MATCH (skillset:Skillset {name: $fields.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH COLLECT {
  MATCH (open:Proposal {skillset: $fields.skillset, status: 'open'}) WHERE open.page = $fields.page RETURN open
} AS others
WITH others, [open IN others WHERE open.version = $fields.version | open.id][0] AS same
CALL (others, same) {
  WITH others WHERE same IS NULL
  MATCH (job:Job {id: $job})
  CREATE (proposal:Proposal)-[:DRAWN_BY]->(job)
  SET proposal = $fields, proposal.status = 'open', proposal.at = datetime()
  FOREACH (old IN others | SET old.status = 'rejected', old.decided_by = 'bpos', old.decided_at = datetime())
  FOREACH (cited IN COLLECT { MATCH (each:Lesson) WHERE each.id IN $lessons RETURN each }
                  + COLLECT { MATCH (each:Job) WHERE each.id IN $jobs RETURN each } |
    CREATE (proposal)-[:CITES]->(cited)
  )
}
RETURN coalesce(same, $fields.id) AS id
