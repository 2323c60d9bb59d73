// The jobs that wait for a person, or for the runner, oldest first, from just past a date and an id.
MATCH (job:Job {awaits: $awaits}) USING INDEX job:Job(awaits)
WHERE all(pair IN $equal WHERE job[pair[0]] = pair[1])
  AND ($at IS NULL OR [job.at, job.id] > [datetime($at), $id])
WITH job ORDER BY job.at, job.id LIMIT $limit
RETURN job {.*} AS job
