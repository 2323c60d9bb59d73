// What jobs cost, by the day (UTC) on which they started.
// `cost` is null if any job is `unpriced`, and `known_cost` sums the rest. Running and abandoned jobs count too.
MATCH (job:Job)
WITH job.skillset AS skillset, date(job.at) AS day, count(*) AS jobs, sum(job.turns) AS turns,
     count(job.cost) AS priced, sum(job.cost) AS known
RETURN skillset, day, jobs, turns, CASE priced WHEN jobs THEN known END AS cost,
       CASE WHEN priced > 0 THEN known END AS known_cost, jobs - priced AS unpriced
ORDER BY skillset, day;
