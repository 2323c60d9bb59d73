// How many jobs wait for a person, or for the runner.
MATCH (job:Job {awaits: $awaits}) WHERE all(pair IN $equal WHERE job[pair[0]] = pair[1])
RETURN count(job) AS jobs
