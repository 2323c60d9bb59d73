// One job, by its id.
MATCH (job:Job {id: $job}) RETURN job {.*} AS job
