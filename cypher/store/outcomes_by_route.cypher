// For each route of a skillset: its jobs with an outcome, their sum, and how many of them carry all these labels.
MATCH (job:Job {skillset: $skillset}) WHERE job.at IS NOT NULL AND job.outcome IS NOT NULL AND size(job.route) > 0
RETURN job.route AS route, count(*) AS jobs, sum(job.outcome) AS outcomes,
       count(CASE WHEN all(label IN $labels WHERE label IN job.context) THEN 1 END) AS labelled
