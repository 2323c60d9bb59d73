// Add the lessons that aren't here, with their sources. One that came from a job forgotten here arrives forgotten.
UNWIND $rows AS row
MATCH (skillset:Skillset {name: row.fields.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset, row
CALL (skillset, row) {
  WITH row WHERE NOT EXISTS { MATCH (:Lesson {id: row.fields.id}) }
  CREATE (lesson:Lesson) SET lesson = row.fields, skillset.lessons = coalesce(skillset.lessons, 0) + 1
  WITH lesson, row
  CALL (lesson, row) {
    UNWIND row.sources AS given
    CREATE (lesson)-[:HAS_SOURCE]->(source:Source {kind: given.kind, at: given.at, by: given.by, entry: given.entry})
    WITH source, given MATCH (job:Job {id: given.job})
    CREATE (source)-[:CAME_FROM]->(job)
  }
  CALL (lesson, row) { MATCH (job:Job) WHERE job.id IN row.drawn_by CREATE (lesson)-[:DRAWN_BY]->(job) }
  FOREACH (_ IN CASE WHEN EXISTS { (lesson)-[:DRAWN_BY]->({digest: $digest}) } OR EXISTS {
    (lesson)-[:HAS_SOURCE]->(first {at: row.sources[0].at})-[:CAME_FROM]->({digest: $digest})
  } THEN [1] END |
    SET lesson += {text: $text, reason: $text, status: 'rejected'}
  )
  RETURN count(lesson) > 0 AS added
}
MATCH (lesson:Lesson {id: row.fields.id})
RETURN lesson.id AS id, added AND lesson.status = 'held' AND row.status = 'promoted' AS held,
  lesson.text <> $text AND (lesson.text <> row.fields.text OR NOT lesson.status IN [row.status, row.fields.status]) AS differs
