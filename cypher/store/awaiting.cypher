// The jobs that wait for a person, or for the runner, oldest first.
MATCH (job:Job {awaits: $awaits}) WHERE $repo IS NULL OR job.repo = $repo
RETURN job {.*} AS job ORDER BY job.at
