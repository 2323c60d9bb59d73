// The links as the graph shows them, read under the skillset's lock so that they are of one snapshot.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
RETURN skillset.version AS version, skillset.revision AS revision, skillset.weighed_revision AS weighed, COLLECT {
  MATCH (skillset)-[:HAS_STAGE]->(source)-[link:LINK]->(target)
  RETURN link {.weight, .share, .position, at: link.weighed_at, source: source.name, target: target.name}
} AS links
