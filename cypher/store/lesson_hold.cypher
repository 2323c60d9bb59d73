// Send a lesson that isn't in use to a person, with those that it contradicts.
MATCH (lesson:Lesson {id: $id})
MATCH (skillset:Skillset {name: lesson.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH lesson WHERE lesson.status IN ['kept', 'held']
SET lesson.status = 'held', lesson.reason = $reason
WITH lesson MATCH (other:Lesson) WHERE other.id IN $contradicts
MERGE (lesson)-[:CONTRADICTS]->(other)
