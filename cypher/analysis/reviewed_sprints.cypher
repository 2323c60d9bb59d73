// Sprints with a person on every job: whether that was asked for, and whether it was so.
// `jobs` counts every attempt that started. `unseen` names those with no standing verdict, and `landed_unseen` those of
// them that reached the branch. The figures are the whole sprint's, repeated for each skillset that its jobs used.
MATCH (sprint:Sprint)-[has:HAS_JOB]->(job)
WITH sprint, has, job ORDER BY has.name
WITH sprint, collect(DISTINCT job.skillset) AS skillsets, count(job) AS jobs, count(job.verdict) AS verdicts,
     collect(CASE WHEN job.verdict IS NULL THEN {name: has.name, id: job.id} END) AS unseen
WHERE sprint.review OR verdicts = jobs
UNWIND skillsets AS skillset
RETURN skillset, sprint.id AS sprint, sprint.status AS status, sprint.review AS asked, verdicts = jobs AS every_job,
       jobs, verdicts, [each IN unseen | each.name] AS unseen,
       [each IN unseen WHERE EXISTS { (sprint)-[:LOGGED]->({kind: 'commit', job: each.id}) } | each.name] AS landed_unseen
ORDER BY skillset, sprint;
