// Make these the latest versions of their skillsets, and retire what they no longer hold.
FOREACH (sync IN $syncs | CREATE (:Sync {id: sync.id, digest: sync.digest, at: $at}))
WITH 1 AS once
UNWIND $skillsets AS new
MERGE (skillset:Skillset {name: new.name}) ON CREATE SET skillset.revision = 0, skillset.weighed_revision = 0
SET skillset.lock = true REMOVE skillset.lock
WITH skillset, new
// The pages outrank whatever a ledger file put under their hashes.
CALL (new) {
  UNWIND new.pages AS fields
  MATCH (page:Page {skillset: new.name, name: fields.name, version: fields.version})
  WHERE [page.text, coalesce(page.source, '')] <> [fields.text, coalesce(fields.source, '')]
  REMOVE page.source
  SET page += fields
}
CALL (skillset, new) {
  OPTIONAL MATCH (stored:Procedure {skillset: new.name, version: new.version})
  WITH * WHERE coalesce(skillset.version, '') <> new.version OR stored.definition <> new.definition
  SET skillset += new.properties, skillset.version = new.version, skillset.synced_at = $at,
      skillset.weighed_revision = new.revision
  MERGE (procedure:Procedure {skillset: new.name, version: new.version})
    ON CREATE SET procedure.synced_at = $at
  SET procedure.definition = new.definition
  MERGE (skillset)-[:HAS_VERSION]->(procedure)
  FOREACH (fields IN new.pages |
    MERGE (page:Page {skillset: new.name, name: fields.name, version: fields.version})
      ON CREATE SET page += fields, page.synced_at = $at
    MERGE (procedure)-[:HAS_PAGE]->(page)
  )
  FOREACH (fields IN new.stages |
    MERGE (stage:Stage {skillset: new.name, name: fields.name})
    SET stage += fields
    MERGE (skillset)-[:HAS_STAGE]->(stage)
  )
  WITH *
  CALL (procedure, new) {
    MATCH (procedure)-[has:HAS_PAGE]->(page)
    WHERE NOT [page.name, page.version] IN [fields IN new.pages | [fields.name, fields.version]]
    DELETE has
  }
  CALL (skillset, new) {
    MATCH (skillset)-[:HAS_STAGE]->(stage)
    SET stage.retired = NOT stage.name IN [fields IN new.stages | fields.name]
  }
  CALL (skillset, new) {
    MATCH (skillset)-[:HAS_STAGE]->(source)-[link:LINK]->(target)
    WHERE NOT [source.name, target.name] IN new.links
    CREATE (source)-[retired:RETIRED_LINK]->(target)
    SET retired.weight = link.weight, retired.weighed_at = link.weighed_at, retired.retired_at = $at
    DELETE link
  }
  UNWIND range(0, size(new.links) - 1) AS position
  MATCH (source:Stage {skillset: new.name, name: new.links[position][0]})
  MATCH (target:Stage {skillset: new.name, name: new.links[position][1]})
  MERGE (source)-[link:LINK]->(target)
  SET link.position = position, link.weight = new.weights[position], link.share = new.shares[position],
      link.weighed_at = datetime(new.at)
}
RETURN skillset.name AS name, skillset.revision AS revision
