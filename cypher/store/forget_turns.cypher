// Remove these turns' prompts or, if `whole`, all their text. A Text goes with the last turn that heard it.
UNWIND $items AS id
MATCH (turn:Turn {id: id}) USING INDEX SEEK turn:Turn(id)
SET turn += {prompt: $text, digest: $digest, exact: null, kept: turn.kept / 2 * 2}
SET turn += CASE WHEN $whole THEN {reply: $text, reasoning: null, tool_calls: null, tool_text: null, kept: 0} ELSE {} END
WITH turn
MATCH (turn)-[heard:HEARD]->(text)
DELETE heard
WITH DISTINCT text
SET text.lock = true REMOVE text.lock
WITH text WHERE NOT EXISTS { (text)<-[:HEARD]-() }
DELETE text
