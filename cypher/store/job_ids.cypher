// The ids that start with a prefix.
MATCH (job:Job) WHERE job.id STARTS WITH $prefix RETURN job.id AS id ORDER BY id LIMIT 5
