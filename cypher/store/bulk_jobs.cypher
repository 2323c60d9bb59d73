// Store new jobs with their steps and turns. A turn is its properties, its date, and the hash of any Text.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
FOREACH (long IN $texts | MERGE (text:Text {hash: long.hash}) ON CREATE SET text = long)
FOREACH (_ IN CASE WHEN any(new IN $jobs WHERE size(new.steps) > size(new.job.route)) THEN [1] END |
  MERGE (stage:Stage {skillset: $skillset, name: 'judge'}) ON CREATE SET stage.page = 'judge', stage.retired = false
)
WITH skillset
CALL () {
  UNWIND range(0, size($jobs) - 1) AS index
  CREATE (job:Job) SET job = $jobs[index].job, job.at = datetime($jobs[index].at)
  WITH job, index
  UNWIND $jobs[index].steps AS taken
  MATCH (stage:Stage {skillset: $skillset, name: taken.stage})
  MATCH (page:Page {skillset: $skillset, name: taken.page, version: taken.version})
  CREATE (job)-[:TOOK]->(step:Step {position: taken.position})-[:AT]->(stage), (step)-[:MOUNTED]->(page)
  WITH step, taken
  UNWIND taken.turns AS said
  CREATE (step)-[:SAID]->(turn:Turn) SET turn = said[0], turn.at = datetime(said[1])
  WITH turn, said[2] AS hash WHERE hash IS NOT NULL
  MATCH (text:Text {hash: hash}) USING INDEX SEEK text:Text(hash)
  CREATE (turn)-[:HEARD]->(text)
}
