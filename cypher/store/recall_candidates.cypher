// A skillset's promoted lessons, oldest first, and a score for each that shares a word with the query.
RETURN COLLECT {
  MATCH (lesson:Lesson {skillset: $skillset, status: 'promoted'}) WHERE lesson.text <> ''
  RETURN lesson {.id, .text, .page, .context} ORDER BY lesson.learned_at, lesson.id
} AS lessons, COLLECT {
  WITH $query AS words WHERE words <> ''
  CALL db.index.fulltext.queryNodes('bpos_lesson_search', words) YIELD node, score
  WHERE node.skillset = $skillset AND node.status = 'promoted'
  RETURN [node.id, score]
} AS scores
