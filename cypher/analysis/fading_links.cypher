// Links that no job with an outcome has walked for a quarter of a half-life.
// `force` is what time has left of evidence as old as `last_walked`. `weight` is the snapshot of `weighed_at`.
// A link that was never walked is untried, not fading.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
// A failed job walked only its first links, and its standing failure says how many.
WITH job.skillset AS skillset, job.route AS route,
     CASE job.status WHEN 'failed' THEN head([(job)<-[:OF]-(entry {kind: 'failure', standing: true}) | entry.links])
     END AS links, count(*) AS jobs, max(job.at) AS latest
WITH *, ['start'] + route + ['end'] AS walk
UNWIND range(1, coalesce(links, size(walk) - 1)) AS i
WITH skillset, walk[i - 1] AS source, walk[i] AS target, sum(jobs) AS jobs, max(latest) AS last_walked
MATCH (owner:Skillset {name: skillset})
MATCH (:Stage {skillset: skillset, name: source})-[link:LINK]->(:Stage {skillset: skillset, name: target})
WITH *, (datetime().epochSeconds - last_walked.epochSeconds) / 86400.0 AS idle
WHERE idle >= owner.half_life / 4.0
RETURN skillset, source, target, jobs, last_walked, toInteger(idle) AS idle_days,
       0.5 ^ (idle / owner.half_life) AS force, link.weight AS weight, link.weighed_at AS weighed_at
ORDER BY skillset, last_walked, source, target;
