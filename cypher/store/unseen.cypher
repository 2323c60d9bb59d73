// Recent jobs that went through with no verdict. A digest is a hash, so its order is random but stays put.
MATCH (job:Job) WHERE job.at IS NOT NULL AND all(pair IN $equal WHERE job[pair[0]] = pair[1])
WITH job ORDER BY job.at DESC LIMIT $newest
WITH job WHERE job.status = 'finished' AND job.verdict IS NULL AND job.awaits IS NULL
  AND (job.commit IS NOT NULL OR job.outcome >= 0.5)
WITH job ORDER BY job.digest, job.id LIMIT $limit
RETURN job {.*} AS job
