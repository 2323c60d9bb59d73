// The routes that end best, among the jobs that have an outcome.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
RETURN job.skillset AS skillset, job.route AS route, count(*) AS jobs,
       avg(job.outcome) AS outcome, avg(job.cost) AS cost
ORDER BY skillset, outcome DESC, jobs DESC
