// Add the proposals that aren't here. One that cites what was forgotten here arrives forgotten.
UNWIND $rows AS row
MATCH (skillset:Skillset {name: row.fields.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH row
CALL (row) {
  WITH row WHERE NOT EXISTS { MATCH (:Proposal {id: row.fields.id}) }
  CREATE (proposal:Proposal) SET proposal = row.fields
  WITH proposal, row
  CALL (proposal, row) { MATCH (lesson:Lesson) WHERE lesson.id IN row.lessons CREATE (proposal)-[:CITES]->(lesson) }
  CALL (proposal, row) { MATCH (job:Job) WHERE job.id IN row.jobs CREATE (proposal)-[:CITES]->(job) }
  CALL (proposal, row) { MATCH (job:Job) WHERE job.id IN row.drawn_by CREATE (proposal)-[:DRAWN_BY]->(job) }
  WITH proposal WHERE EXISTS { (proposal)-[:CITES|DRAWN_BY]->(cited) WHERE cited.digest = $digest OR cited.text = $text }
  SET proposal += {diff: $text, reason: $text}, proposal.text = CASE WHEN proposal.text IS NOT NULL THEN $text END,
      proposal.status = CASE WHEN proposal.written_at IS NULL THEN 'rejected' ELSE proposal.status END
}
MATCH (proposal:Proposal {id: row.fields.id})
RETURN proposal.id AS id, NOT proposal.diff IN [row.fields.diff, $text] AS differs
