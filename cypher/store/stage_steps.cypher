// The newest jobs through a stage, under any of its names: how each ended, and what it spent there.
MATCH (job:Job) WHERE job.at IS NOT NULL AND job.skillset = $skillset AND any(name IN job.route WHERE name IN $names)
WITH job ORDER BY job.at DESC LIMIT $limit
MATCH (job)-[:TOOK]->(step) WHERE job.route[step.position - 1] IN $names
CALL (step) {
  MATCH (step)-[:SAID]->(turn)
  RETURN count(turn) AS turns,
         CASE WHEN count(turn.cost) = count(turn) > 0 THEN sum(turn.cost) END AS cost,
         CASE WHEN count(turn.seconds) = count(turn) > 0 THEN sum(turn.seconds) END AS seconds
}
WITH * WHERE turns > 0 OR job.status = 'finished'
RETURN [(step)-[:MOUNTED]->(page) | page.version][0] AS version, job.outcome AS outcome, job.verdict AS verdict,
       turns, cost, seconds
