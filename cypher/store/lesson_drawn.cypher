// Which of these jobs have ended.
MATCH (job:Job) WHERE job.id IN $ids AND job.status <> 'running' RETURN job.id AS id
