// Links that are much used and end badly: a mean outcome under 0.6, in 3 jobs or more.
// `lost` is the jobs' worth of outcome that they fell short by. `weight` is null if the pages no longer have the link.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
// A failed job walked only its first links, and its standing failure says how many.
WITH job.skillset AS skillset, job.route AS route,
     CASE job.status WHEN 'failed' THEN head([(job)<-[:OF]-(entry {kind: 'failure', standing: true}) | entry.links])
     END AS links, count(*) AS jobs, sum(job.outcome) AS total
WITH *, ['start'] + route + ['end'] AS walk
UNWIND range(1, coalesce(links, size(walk) - 1)) AS i
WITH skillset, walk[i - 1] AS source, walk[i] AS target, sum(jobs) AS jobs, sum(total) AS total
WHERE jobs >= 3 AND total / jobs < 0.6
OPTIONAL MATCH (:Stage {skillset: skillset, name: source})-[link:LINK]->(:Stage {skillset: skillset, name: target})
RETURN skillset, source, target, jobs, total / jobs AS outcome, jobs - total AS lost, link.weight AS weight
ORDER BY skillset, lost DESC, source, target;
