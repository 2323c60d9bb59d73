// One turn, by its id.
MATCH (turn:Turn {id: $id})<-[:SAID]-(step)-[:AT]->(stage)
OPTIONAL MATCH (turn)-[:HEARD]->(text)
RETURN turn {.*, tool_text: null} AS turn, text {.*} AS text, step.position AS step, stage.name AS stage
