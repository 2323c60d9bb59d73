// Whether work is getting better or cheaper, by the week (UTC) in which it started.
// `week` is its Monday. `mean_cost` is over the jobs whose cost is known, and `unpriced` counts the others.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
RETURN job.skillset AS skillset, date.truncate('week', job.at) AS week, count(*) AS jobs,
       avg(job.outcome) AS outcome, avg(job.cost) AS mean_cost, count(*) - count(job.cost) AS unpriced
ORDER BY skillset, week;
