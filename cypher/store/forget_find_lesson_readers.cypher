// The jobs that drew these lessons, or were shown them in order to draw, gate or propose.
UNWIND $items AS id
MATCH (lesson:Lesson {id: id}) USING INDEX SEEK lesson:Lesson(id)
MATCH (lesson)-[:QUOTED|DRAWN_BY]-(job:Job)
RETURN DISTINCT job.id AS id
