// A job's turns in order, each with its figures and the start of what it said.
MATCH (:Job {id: $job})-[:TOOK]->(step)-[:SAID]->(turn), (step)-[:AT]->(stage)
WITH step, stage, turn ORDER BY turn.position
RETURN turn {
  .id, .position, .role, .outcome, .total_tokens, .seconds, .cost, step: step.position, stage: stage.name,
  reply: left(turn.reply, 160), tool_calls: left(turn.tool_calls, 160)
} AS turn
