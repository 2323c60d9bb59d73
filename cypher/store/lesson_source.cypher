// Give a lesson a source that it doesn't have yet.
MATCH (lesson:Lesson {id: $id})
SET lesson.lock = true REMOVE lesson.lock
WITH lesson
WHERE NOT EXISTS {
  (lesson)-[:HAS_SOURCE]->(had {kind: $source.kind, at: $source.at})
  WHERE coalesce(had.entry, had.by, '') = coalesce($source.entry, $source.by, '')
    AND ($source.job IS NULL OR EXISTS { (had)-[:CAME_FROM]->({id: $source.job}) })
}
CREATE (lesson)-[:HAS_SOURCE]->(source:Source {kind: $source.kind, at: $source.at, by: $source.by, entry: $source.entry})
WITH source MATCH (job:Job {id: $source.job})
CREATE (source)-[:CAME_FROM]->(job)
