// The hash of every version of a skillset, with the dates of its pages and its retired links, read under its lock.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
RETURN skillset {.name, .version, at: toString(datetime({datetime: skillset.synced_at, timezone: "Z"})), versions: COLLECT {
  MATCH (skillset)-[:HAS_VERSION]->(procedure)
  RETURN procedure {.version, at: toString(datetime({datetime: procedure.synced_at, timezone: "Z"}))} ORDER BY procedure.synced_at, procedure.version
}, pages: COLLECT {
  MATCH (skillset)-[:HAS_VERSION]->()-[:HAS_PAGE]->(page)
  WITH DISTINCT page ORDER BY page.name, page.version
  RETURN [page.name, page.version, toString(datetime({datetime: page.synced_at, timezone: "Z"}))]
}, retired: COLLECT {
  MATCH (skillset)-[:HAS_STAGE]->(source)-[link:RETIRED_LINK]->(target)
  WITH source, link, target ORDER BY link.retired_at, source.name, target.name
  RETURN [source.name, target.name, link.weight, toString(datetime({datetime: link.weighed_at, timezone: "Z"})), toString(datetime({datetime: link.retired_at, timezone: "Z"}))]
}} AS skillset
