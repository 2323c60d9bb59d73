// The lessons' ids that start with a prefix.
MATCH (lesson:Lesson) WHERE lesson.id STARTS WITH $prefix RETURN lesson.id AS id ORDER BY id LIMIT 5
