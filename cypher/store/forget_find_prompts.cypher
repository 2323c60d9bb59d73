// The turns that still have a prompt, in the steps that were shown these lessons.
UNWIND $items AS id
MATCH (lesson:Lesson {id: id}) USING INDEX SEEK lesson:Lesson(id)
MATCH (lesson)<-[:RECALLED {used: true}]-()-[:SAID]->(turn) WHERE turn.digest <> 'forgotten'
RETURN turn.id AS id, [(turn)-[:HEARD]->(text) | [text.hash, COUNT { (text)<-[:HEARD]-() }]][0] AS heard
