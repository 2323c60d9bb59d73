// Those of these jobs that are stored, each with the digests of its turns.
UNWIND $ids AS id
MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id)
RETURN id, job.skillset AS skillset, job.route AS route, job.digest AS digest, COUNT { (job)-[:TOOK]->() } AS steps,
       [(job)-[:TOOK]->()-[:SAID]->(turn) | [turn.id, turn.digest]] AS turns
