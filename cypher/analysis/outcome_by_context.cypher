// How work ends under each label of context, the worst first.
// A job counts under each of its labels. `mean_cost` is over the jobs whose cost is known.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
UNWIND job.context AS label
RETURN job.skillset AS skillset, label, count(*) AS jobs, avg(job.outcome) AS outcome,
       avg(job.cost) AS mean_cost, count(*) - count(job.cost) AS unpriced
ORDER BY skillset, outcome, label;
