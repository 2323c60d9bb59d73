// Record a job's lessons, unless another process has chosen first. A step that has begun without any stays so.
MATCH (job:Job {id: $job})
SET job.lock = true REMOVE job.lock
WITH job WHERE job.recall = 'due' AND job.entries = 0
SET job.recall = 'done'
WITH job
UNWIND $recalled AS each
MATCH (job)-[:TOOK]->(step:Step {position: each.step}) WHERE NOT (step)-[:SAID]->()
MATCH (lesson:Lesson {id: each.id}) USING INDEX SEEK lesson:Lesson(id)
CREATE (step)-[:RECALLED {used: each.used, chance: each.chance}]->(lesson)
