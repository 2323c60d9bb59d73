// How far a job has come: its totals, and each begun step's latest answer. One row couldn't hold several long answers.
MATCH (job:Job {id: $job})
WITH job, job.status AS status, job.turns AS turns, job.spent AS spent
OPTIONAL MATCH (job)-[:TOOK]->(step)-[:SAID]->(turn)
WITH status, turns, spent, step, turn ORDER BY turn.outcome = 'answered', turn.position
WITH status, turns, spent, step, last(collect(turn)) AS turn
RETURN status, turns, spent, turn {.outcome, .model, .reply, .exact, step: step.position} AS turn
