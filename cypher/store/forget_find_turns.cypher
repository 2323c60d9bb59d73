// These jobs' turns that still have text, each with the Text that it heard and how many heard that.
UNWIND $items AS id
MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id)
MATCH (job)-[:TOOK]->()-[:SAID]->(turn)
WHERE ($before IS NULL OR turn.at < datetime($before)) AND [turn.digest, turn.reply] <> ['forgotten', '[forgotten]']
RETURN turn.id AS id, job.id AS job, [(turn)-[:HEARD]->(text) | [text.hash, COUNT { (text)<-[:HEARD]-() }]][0] AS heard
