// The lessons that fitted each of a job's steps, those that it was given first.
MATCH (:Job {id: $job})-[:TOOK]->(step)-[recalled:RECALLED]->(lesson), (step)-[:AT]->(stage)
WITH step, stage, recalled, lesson ORDER BY recalled.used DESC, lesson.id
WITH step, stage, collect(lesson {.id, .text, used: recalled.used}) AS lessons ORDER BY step.position
RETURN stage.name AS stage, lessons
