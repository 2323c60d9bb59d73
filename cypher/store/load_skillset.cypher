// Add versions to a skillset, newest first, with their dates and its retired links. Its latest version stays so.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
FOREACH (new IN $versions |
  MERGE (procedure:Procedure {skillset: $skillset, version: new.version}) ON CREATE SET procedure.definition = new.definition
  SET procedure.synced_at = CASE WHEN procedure.synced_at <= datetime(new.at) THEN procedure.synced_at ELSE datetime(new.at) END
  MERGE (skillset)-[:HAS_VERSION]->(procedure)
  FOREACH (fields IN new.pages |
    MERGE (page:Page {skillset: $skillset, name: fields.name, version: fields.version})
      ON CREATE SET page += fields, page.synced_at = datetime(new.at)
    MERGE (procedure)-[:HAS_PAGE]->(page)
  )
  FOREACH (fields IN new.stages |
    MERGE (stage:Stage {skillset: $skillset, name: fields.name}) ON CREATE SET stage += fields, stage.retired = true
    MERGE (skillset)-[:HAS_STAGE]->(stage)
  )
)
WITH skillset
CALL () {
  UNWIND $pages AS dated
  MATCH (page:Page {skillset: $skillset, name: dated[0], version: dated[1]}) WHERE datetime(dated[2]) < page.synced_at
  SET page.synced_at = datetime(dated[2])
}
UNWIND $retired AS old
MATCH (source:Stage {skillset: $skillset, name: old[0]}), (target:Stage {skillset: $skillset, name: old[1]})
WHERE NOT EXISTS { (source)-[link:RETIRED_LINK]->(target) WHERE link.retired_at.epochMillis = datetime(old[4]).epochMillis }
CREATE (source)-[:RETIRED_LINK {weight: old[2], weighed_at: datetime(old[3]), retired_at: datetime(old[4])}]->(target)
