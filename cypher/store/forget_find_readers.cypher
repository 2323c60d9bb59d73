// The jobs that were shown these jobs' text.
UNWIND $items AS id
MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id)
MATCH (job)<-[:QUOTED]-(reader)
RETURN DISTINCT reader.id AS id
