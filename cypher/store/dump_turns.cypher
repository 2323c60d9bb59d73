// The turns of some jobs, each job's up to a position. They come unsorted, since a sort would hold all of their text.
// Of one with a text over $most characters only the id comes, since such rows would fill the network buffers.
UNWIND $jobs AS wanted
MATCH (job:Job {id: wanted[0]}) USING INDEX SEEK job:Job(id)
MATCH (job)-[:TOOK]->(step)-[:SAID]->(node) WHERE node.position <= wanted[1]
WITH wanted, step, node {.*, tool_text: null} AS turn, [(node)-[:HEARD]->(text) | text {.*}][0] AS text
WITH *, any(words IN [text.text, turn.reply, turn.reasoning, turn.tool_calls] WHERE size(words) > $most) AS is_large
RETURN wanted[0] AS job, step.position AS step, turn.id AS id,
       CASE WHEN is_large THEN null ELSE [turn, text] END AS said
