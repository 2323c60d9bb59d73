// How far a job has come: its totals, and each begun step's latest answer.
MATCH (job:Job {id: $job})
RETURN job.status AS status, job.turns AS turns, job.spent AS spent, COLLECT {
  MATCH (job)-[:TOOK]->(step)-[:SAID]->(turn)
  WITH step, turn ORDER BY turn.outcome = 'answered', turn.position
  WITH step, last(collect(turn)) AS turn
  RETURN turn {.outcome, .model, .reply, .exact, step: step.position}
} AS steps
