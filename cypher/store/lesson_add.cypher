// Store a lesson, unless its skillset has one that the caller hasn't seen. No row means that it has.
MATCH (skillset:Skillset {name: $lesson.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset
OPTIONAL MATCH (stored:Lesson {id: $lesson.id})
WITH skillset, stored
WHERE stored IS NOT NULL OR $seen IS NULL OR NOT EXISTS {
  MATCH (other:Lesson {skillset: skillset.name})
  WHERE other.status IN ['kept', 'held', 'promoted'] AND NOT [other.id, other.status] IN $seen
}
CALL (skillset, stored) {
  WITH skillset WHERE stored IS NULL
  CREATE (lesson:Lesson) SET lesson = $lesson
  WITH skillset, lesson
  CALL (lesson) {
    UNWIND $sources AS given
    CREATE (lesson)-[:HAS_SOURCE]->(source:Source {kind: given.kind, at: given.at, by: given.by, entry: given.entry})
    WITH source, given MATCH (job:Job {id: given.job})
    CREATE (source)-[:CAME_FROM]->(job)
  }
  CALL (lesson) { MATCH (job:Job) WHERE job.id IN $drawn_by CREATE (lesson)-[:DRAWN_BY]->(job) }
  CALL (lesson) { MATCH (other:Lesson) WHERE other.id IN $contradicts CREATE (lesson)-[:CONTRADICTS]->(other) }
  CALL (lesson) { MATCH (other:Lesson) WHERE other.id IN $supersedes CREATE (lesson)-[:SUPERSEDES]->(other) }
  WITH skillset, lesson WHERE lesson.status = 'promoted'
  SET skillset.lessons = coalesce(skillset.lessons, 0) + 1
  WITH lesson MATCH (lesson)-[:SUPERSEDES]->(old) WHERE old.status IN ['kept', 'held', 'promoted']
  SET old.status = 'superseded', old.true_until = lesson.learned_at, old.reason = 'superseded by ' + lesson.id
}
RETURN true AS stored
