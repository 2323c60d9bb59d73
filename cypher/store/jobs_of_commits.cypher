// The jobs whose work is one of these commits. Either hash may be cut short, down to seven characters.
UNWIND $commits AS commit
MATCH (job:Job) WHERE job.commit STARTS WITH left(commit, 7)
  AND (job.commit STARTS WITH commit OR commit STARTS WITH job.commit)
RETURN DISTINCT job.id AS id
