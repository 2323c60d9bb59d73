// Reject the lessons whose every source is a retracted refusal.
MATCH (lesson:Lesson {skillset: $skillset})
WHERE lesson.status IN ['kept', 'held', 'promoted']
  AND EXISTS { (lesson)-[:HAS_SOURCE]->() }
  AND all(id IN [(lesson)-[:HAS_SOURCE]->(source) | coalesce(source.entry, '')]
    WHERE EXISTS { MATCH (entry:Entry {id: id}) WHERE entry.retracted })
WITH collect(lesson) AS unfounded WHERE size(unfounded) > 0
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
SET skillset.lessons = coalesce(skillset.lessons, 0) + 1
FOREACH (lesson IN unfounded |
  SET lesson.status = 'rejected', lesson.reason = 'its refusal was retracted', lesson.true_until = datetime()
  REMOVE lesson.decided_by, lesson.decided_at
)
