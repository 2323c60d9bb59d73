// The proposals that still have text, and cite or were drawn by any of these jobs and lessons.
UNWIND $items AS id
CALL (id) {
  MATCH (source:Job {id: id}) USING INDEX SEEK source:Job(id) RETURN source
  UNION
  MATCH (source:Lesson {id: id}) USING INDEX SEEK source:Lesson(id) RETURN source
}
MATCH (source)<-[:CITES|DRAWN_BY]-(proposal:Proposal) WHERE proposal.diff <> '[forgotten]'
RETURN DISTINCT proposal.id AS id
