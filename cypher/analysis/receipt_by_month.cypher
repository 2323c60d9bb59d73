// A receipt for each repo and month (UTC), by when its jobs started.
// The repo is the context's `repo`, else the runner's. `cost` is null if any job is `unpriced`, and `known_cost` sums
// the rest.
MATCH (job:Job)
WITH job.skillset AS skillset,
     coalesce(head([label IN job.context WHERE label STARTS WITH 'repo=' | substring(label, 5)]), job.repo) AS repo,
     date.truncate('month', job.at) AS first_day, count(*) AS jobs, count(job.score) AS scored,
     avg(job.score) AS score, avg(job.outcome) AS outcome, count(job.commit) AS committed,
     count(job.verdict) AS reviewed, count(CASE job.verdict WHEN 'refused' THEN 1 END) AS refused,
     count(CASE job.status WHEN 'failed' THEN 1 END) AS failed,
     sum(job.turns) AS turns, count(job.cost) AS priced, sum(job.cost) AS known
RETURN skillset, repo, left(toString(first_day), 7) AS month, jobs, scored, score, outcome, committed,
       reviewed, refused, failed, turns, CASE priced WHEN jobs THEN known END AS cost,
       CASE WHEN priced > 0 THEN known END AS known_cost, jobs - priced AS unpriced
ORDER BY skillset, repo, month;
