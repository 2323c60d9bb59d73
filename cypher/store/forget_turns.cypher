// Remove these turns' prompts or, if `whole`, all their text. A Text goes with the last turn that heard it.
UNWIND $items AS id
MATCH (turn:Turn {id: id}) USING INDEX SEEK turn:Turn(id)
SET turn += {prompt: $text, digest: $digest, exact: null}
SET turn += CASE WHEN $whole THEN {reply: $text, reasoning: null, tool_calls: null} ELSE {} END
WITH turn
MATCH (turn)-[heard:HEARD]->(text)
DELETE heard
WITH DISTINCT text
SET text.lock = true REMOVE text.lock
WITH text WHERE NOT EXISTS { (text)<-[:HEARD]-() }
DELETE text
