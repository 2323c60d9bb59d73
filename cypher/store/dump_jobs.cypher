// The next jobs by id, each with its turns in order.
MATCH (job:Job) WHERE job.id > $after
WITH job ORDER BY job.id LIMIT $limit
RETURN job {.*} AS job, COUNT { (job)-[:TOOK]->() } AS steps, COLLECT {
  MATCH (job)-[:TOOK]->(step)-[:SAID]->(turn) WHERE turn.position <= job.turns
  WITH step, turn ORDER BY turn.position
  RETURN [step.position, turn {.*}, [(turn)-[:HEARD]->(text) | text {.*}][0]]
} AS turns
