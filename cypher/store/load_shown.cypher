// Note what imported jobs recalled and quoted. A job that has recalled anything keeps what it has.
UNWIND $rows AS row
MATCH (job:Job {id: row.id}) USING INDEX SEEK job:Job(id) WHERE job.digest = row.digest
SET job.lock = true REMOVE job.lock
WITH job, row, EXISTS { (job)-[:TOOK]->()-[:RECALLED]->() } AS chosen
CALL (job, row, chosen) {
  UNWIND CASE WHEN chosen THEN [] ELSE row.recalled END AS each
  MATCH (job)-[:TOOK]->(step {position: each.step})
  MATCH (lesson:Lesson {id: each.lesson}) USING INDEX SEEK lesson:Lesson(id)
  MERGE (step)-[recalled:RECALLED]->(lesson)
  SET recalled.used = each.used, recalled.chance = each.chance, job.recall = 'done'
}
CALL (job, row) { MATCH (other:Job) WHERE other.id IN row.quoted_jobs MERGE (job)-[:QUOTED]->(other) }
CALL (job, row) { MATCH (lesson:Lesson) WHERE lesson.id IN row.quoted_lessons MERGE (job)-[:QUOTED]->(lesson) }
