// A receipt for each repo: its jobs, how they ended, and what they cost.
// The repo is the context's `repo`, else the runner's. `cost` is null if any job is `unpriced`, and `known_cost` sums
// the rest. For a period, put its first day and the day after its last (UTC) in the next line.
WITH datetime('0001-01-01T00:00Z') AS since, datetime('9999-01-01T00:00Z') AS until
MATCH (job:Job) WHERE since <= job.at < until
WITH job.skillset AS skillset,
     coalesce(head([label IN job.context WHERE label STARTS WITH 'repo=' | substring(label, 5)]), job.repo) AS repo,
     min(job.at) AS earliest, max(job.at) AS latest, count(*) AS jobs, count(job.score) AS scored,
     avg(job.score) AS score, avg(job.outcome) AS outcome, count(job.commit) AS committed,
     count(job.verdict) AS reviewed, count(CASE job.verdict WHEN 'refused' THEN 1 END) AS refused,
     count(CASE job.status WHEN 'failed' THEN 1 END) AS failed,
     sum(job.turns) AS turns, count(job.cost) AS priced, sum(job.cost) AS known
RETURN skillset, repo, date(earliest) AS first_day, date(latest) AS last_day, jobs, scored, score, outcome, committed,
       reviewed, refused, failed, turns, CASE priced WHEN jobs THEN known END AS cost,
       CASE WHEN priced > 0 THEN known END AS known_cost, jobs - priced AS unpriced
ORDER BY skillset, repo;
