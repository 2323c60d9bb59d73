// Replace a skillset's links with those that the pages and the ledger give, and drop what was saved of its evidence.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset WHERE skillset.version = $version
SET skillset.weighed_revision = $revision
WITH skillset
CALL (skillset) {
  MATCH (skillset)-[:HAS_STAGE]->()-[link:LINK]->() DELETE link
}
CALL () {
  MATCH (checkpoint:Checkpoint {skillset: $skillset}) WHERE checkpoint.key IS NOT NULL AND checkpoint.block >= 0
  DELETE checkpoint
}
CALL () {
  MATCH (flow:Flow {skillset: $skillset}) WHERE flow.block >= 0 DELETE flow
}
UNWIND range(0, size($links) - 1) AS position
MATCH (source:Stage {skillset: $skillset, name: $links[position][0]})
MATCH (target:Stage {skillset: $skillset, name: $links[position][1]})
CREATE (source)-[link:LINK {position: position, weighed_at: datetime($at)}]->(target)
SET link.weight = $weights[position], link.share = $shares[position]
