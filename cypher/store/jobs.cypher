// The newest jobs that pass every filter given.
MATCH (job:Job) WHERE job.at < $before
  AND ($skillset IS NULL OR job.skillset = $skillset)
  AND ($status IS NULL OR job.status = $status)
  AND ($repo IS NULL OR job.repo = $repo)
  AND ($tag IS NULL OR $tag IN job.tags)
RETURN job {.*} AS job ORDER BY job.at DESC LIMIT $limit
