// A job's turns, in the order recorded.
MATCH (:Job {id: $job})-[:TOOK]->(step)-[:SAID]->(turn), (step)-[:AT]->(stage)
OPTIONAL MATCH (turn)-[:HEARD]->(text)
RETURN turn {.*, tool_text: null} AS turn, text {.*} AS text, step.position AS step, stage.name AS stage
ORDER BY turn.position
