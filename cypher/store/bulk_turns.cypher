// Add turns to a stored job, or complete them, and total it again. A turn that another job holds stays there.
// In the `covered` steps the logged turns hold all the usage, so that of the job's own reports becomes 0.
MATCH (skillset:Skillset {name: $skillset}), (job:Job {id: $job})
SET skillset.lock = true REMOVE skillset.lock
SET job.lock = true REMOVE job.lock
WITH job, job.turns AS before
CALL (job) {
  UNWIND $steps AS taken
  MATCH (page:Page {skillset: $skillset, name: taken.page, version: taken.version})
  MERGE (stage:Stage {skillset: $skillset, name: taken.stage}) ON CREATE SET stage.page = page.name, stage.retired = false
  MERGE (job)-[:TOOK]->(step:Step {position: taken.position})
  MERGE (step)-[:AT]->(stage)
  MERGE (step)-[:MOUNTED]->(page)
}
CALL (job) {
  UNWIND $turns AS said
  OPTIONAL MATCH (old:Turn {id: said[0].id}) USING INDEX SEEK old:Turn(id)
  WITH said, old
  WHERE job.digest <> 'forgotten' AND (old IS NULL OR (
    NOT old.digest IN [said[0].digest, 'forgotten'] AND EXISTS { (old)<-[:SAID]-()<-[:TOOK]-(job) }
  ))
  CALL (job, said, old) {
    MATCH (job)-[:TOOK]->(step {position: said[3]})
    WITH step, coalesce(old.position, job.turns + 1) AS position, [(old)-[:HEARD]->(text) | text] AS heard
    SET job.turns = job.turns + CASE WHEN old IS NULL THEN 1 ELSE 0 END
    DETACH DELETE old
    CREATE (step)-[:SAID]->(turn:Turn) SET turn = said[0], turn.at = datetime(said[1]), turn.position = position
    FOREACH (long IN [long IN $texts WHERE long.hash = said[2]] |
      MERGE (text:Text {hash: long.hash}) ON CREATE SET text = long
      CREATE (turn)-[:HEARD]->(text)
    )
    WITH heard
    UNWIND heard AS text
    SET text.lock = true REMOVE text.lock
    WITH text WHERE NOT EXISTS { (text)<-[:HEARD]-() }
    DELETE text
  }
  RETURN count(*) AS written
}
CALL (job) {
  MATCH (job)-[:TOOK]->(step)-[:SAID]->(turn) WHERE step.position IN $covered AND NOT turn.id STARTS WITH 'log-'
  SET turn += {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, total_tokens: 0, cost: 0.0}
}
CALL (job) {
  MATCH (job)-[:TOOK]->()-[:SAID]->(turn)
  WITH turn ORDER BY turn.position
  RETURN CASE WHEN count(turn.cost) = count(turn) > 0 THEN sum(turn.cost) END AS spent
}
SET job.spent = spent, job.cost = coalesce(job.stated_cost, spent)
RETURN job.turns - before AS added, written - (job.turns - before) AS completed
