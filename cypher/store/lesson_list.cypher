// The ids of the lessons that pass the filters.
MATCH (lesson:Lesson)
WHERE lesson.skillset IN $skillsets AND lesson.status IN $statuses
  AND ($at IS NULL OR lesson.learned_at <= $at AND (lesson.true_until IS NULL OR $at < lesson.true_until))
RETURN lesson.id AS id
