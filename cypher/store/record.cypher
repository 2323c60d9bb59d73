// Add a turn to a step, and to its job's totals. One turn of unknown cost makes the total unknown.
// With $after, only if the job has that many turns, and no entry.
MATCH (job:Job {id: $job})-[:TOOK]->(step:Step {position: $step})
WHERE NOT job.status IN ['failed', 'abandoned'] AND job.digest <> 'forgotten'
  AND ($after IS NULL OR (job.turns = $after AND job.entries = 0))
SET job.turns = job.turns + 1
SET job.spent = CASE job.turns WHEN 1 THEN $turn.cost ELSE job.spent + $turn.cost END
SET job.cost = coalesce(job.stated_cost, job.spent)
CREATE (step)-[:SAID]->(turn:Turn $turn)
SET turn.position = job.turns, turn.at = datetime($at)
FOREACH (long IN $texts |
  MERGE (text:Text {hash: long.hash}) ON CREATE SET text = long
  CREATE (turn)-[:HEARD]->(text)
)
RETURN job.turns AS position, job.spent AS spent
