// Link imported lessons to those of their skillset that they contradict or supersede.
UNWIND $rows AS row
MATCH (lesson:Lesson {id: row.fields.id}) USING INDEX SEEK lesson:Lesson(id)
WHERE lesson.learned_at = row.fields.learned_at
CALL (lesson, row) {
  MATCH (other:Lesson) WHERE other.id IN row.contradicts AND other.skillset = lesson.skillset
  MERGE (lesson)-[:CONTRADICTS]->(other)
}
CALL (lesson, row) {
  MATCH (other:Lesson) WHERE other.id IN row.supersedes AND other.skillset = lesson.skillset
  MERGE (lesson)-[:SUPERSEDES]->(other)
}
