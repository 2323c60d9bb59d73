// All of a skillset's lessons.
MATCH (lesson:Lesson {skillset: $skillset}) WHERE lesson.status IS NOT NULL RETURN lesson.id AS id
