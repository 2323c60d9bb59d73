// The lessons that these jobs wrote, or were the first source of. A later source changes no word of a lesson.
UNWIND $items AS id
MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id)
CALL (job) {
  MATCH (job)<-[:DRAWN_BY]-(lesson:Lesson) RETURN lesson
  UNION
  MATCH (job)<-[:CAME_FROM]-(source)<-[:HAS_SOURCE]-(lesson)
  WHERE NOT EXISTS { (lesson)-[:HAS_SOURCE]->(other) WHERE other.at < source.at }
     OR EXISTS { (lesson)-[:DRAWN_BY]->()-[:QUOTED]->(job) }
  RETURN lesson
}
RETURN lesson.id AS id, lesson.text <> '[forgotten]' AS has_text
