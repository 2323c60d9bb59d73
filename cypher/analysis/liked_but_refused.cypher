// Jobs that the judge liked and a person refused: each skillset's newest 1,000 refusals.
// Liked is a standing score of 0.6 or more, which is the gate's bar.
MATCH (job:Job) WHERE job.verdict = 'refused' AND job.score >= 0.6
MATCH (job)<-[:OF]-(refusal {kind: 'verdict', standing: true}) WHERE refusal.value = 0
WITH job.skillset AS skillset, collect(refusal) AS refusals
CALL (refusals) {
  UNWIND refusals AS refusal
  RETURN refusal ORDER BY refusal.at DESC LIMIT 1000
}
WITH skillset, refusal
MATCH (refusal)-[:OF]->(job)
RETURN skillset, job.id AS job, job.score AS score, job.tests AS tests, refusal.by AS by,
       refusal.at AS at, refusal.reason AS reason, left(job.objective, 200) AS objective
ORDER BY skillset, at DESC, job, by;
