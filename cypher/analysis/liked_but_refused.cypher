// Jobs that the judge liked and a person refused: a row for each standing refusal.
// Liked is a standing score of 0.6 or more, which is the gate's bar.
MATCH (job:Job) WHERE job.verdict = 'refused' AND job.score >= 0.6
MATCH (job)<-[:OF]-(refusal {kind: 'verdict', standing: true}) WHERE refusal.value = 0
RETURN job.skillset AS skillset, job.id AS job, job.score AS score, job.tests AS tests, refusal.by AS by,
       refusal.at AS at, refusal.reason AS reason, left(job.objective, 200) AS objective
ORDER BY skillset, at DESC, job, by;
