// The routes that end best, among the jobs that have an outcome.
// A job that failed part of the way counts against the route it set out on. Read `outcome` with `jobs` beside it.
// `mean_cost` is over the jobs whose cost is known, and `unpriced` counts the others.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
RETURN job.skillset AS skillset, job.route AS route, count(*) AS jobs, avg(job.outcome) AS outcome,
       count(CASE job.status WHEN 'failed' THEN 1 END) AS failed,
       avg(job.cost) AS mean_cost, count(*) - count(job.cost) AS unpriced
ORDER BY skillset, outcome DESC, jobs DESC, route;
