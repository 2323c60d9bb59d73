// The skillset's recent jobs that ended badly, newest first: the pages that they reached, and what was said of them.
MATCH (job:Job) WHERE job.at IS NOT NULL AND job.skillset = $skillset
WITH job ORDER BY job.at DESC LIMIT $limit
WITH job WHERE job.outcome < 0.5
RETURN job.id AS job, job.objective AS objective, COLLECT {
  MATCH (job)-[:TOOK]->(step)-[:MOUNTED]->(page)
  WHERE EXISTS { (step)-[:SAID]->() } OR (job.turns = 0 AND job.status = 'finished')
  RETURN page.name
} AS pages, COLLECT {
  MATCH (job)<-[:OF]-(entry:Entry) WHERE entry.standing AND entry.value < 0.5
  RETURN entry {.kind, .reason, .test_output, .findings} ORDER BY entry.revision DESC
} AS entries
