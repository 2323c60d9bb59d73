// Those of these jobs that exist.
MATCH (job:Job) WHERE job.id IN $ids RETURN job {.*} AS job
