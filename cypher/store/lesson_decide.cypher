// Promote or reject a lesson. A promoted one supersedes those that it contradicts or replaces.
MATCH (lesson:Lesson {id: $id})
MATCH (skillset:Skillset {name: lesson.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset, lesson
WHERE lesson.status IN $before AND ($seen IS NULL OR NOT EXISTS {
  MATCH (other:Lesson {skillset: skillset.name, status: 'promoted'}) WHERE NOT [other.id, other.status] IN $seen
})
FOREACH (_ IN CASE WHEN 'promoted' IN [lesson.status, $status] THEN [1] ELSE [] END |
  SET skillset.lessons = coalesce(skillset.lessons, 0) + 1
)
SET lesson.status = $status, lesson.reason = $reason, lesson.decided_by = $by, lesson.decided_at = datetime(),
  lesson.true_until = CASE $status WHEN 'rejected' THEN datetime() END
WITH lesson WHERE $status = 'promoted'
CALL (lesson) { MATCH (lesson)-[mistaken:CONTRADICTS]->() WHERE $keep_both DELETE mistaken }
MATCH (lesson)-[:CONTRADICTS|SUPERSEDES]->(old) WHERE old.status IN ['kept', 'held', 'promoted']
WITH DISTINCT lesson, old
MERGE (lesson)-[:SUPERSEDES]->(old)
SET old.status = 'superseded', old.true_until = lesson.decided_at, old.reason = 'superseded by ' + lesson.id
