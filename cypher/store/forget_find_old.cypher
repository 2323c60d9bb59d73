// Of the next jobs by id: the last id, and those with a turn from before a date that still has text.
MATCH (job:Job) WHERE job.id > $after
WITH job ORDER BY job.id LIMIT $limit
RETURN max(job.id) AS last, collect(CASE WHEN coalesce($skillset, job.skillset) = job.skillset AND EXISTS {
  (job)-[:TOOK]->()-[:SAID]->(turn)
  WHERE turn.at < datetime($before) AND [turn.digest, turn.reply] <> ['forgotten', '[forgotten]']
} THEN [job.id, job.status] END) AS jobs
