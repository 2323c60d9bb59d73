// Remove these lessons' text, and take them out of use. The counter tells every process to read its lessons again.
UNWIND $items AS id
MATCH (lesson:Lesson {id: id}) USING INDEX SEEK lesson:Lesson(id)
MATCH (skillset:Skillset {name: lesson.skillset})
SET skillset.lock = true REMOVE skillset.lock
SET skillset.lessons = coalesce(skillset.lessons, 0) + 1,
    lesson += {text: $text, reason: $text, status: 'rejected', exact: null}
