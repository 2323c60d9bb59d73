// The lessons that were left out of a skillset's jobs that are running, and began in the last day.
MATCH (job:Job) USING INDEX SEEK job:Job(at)
WHERE job.at > datetime() - duration({days: 1}) AND job.skillset = $skillset AND job.status = 'running'
MATCH (job)-[:TOOK]->()-[:RECALLED {used: false}]->(lesson)
RETURN DISTINCT lesson.id AS id
