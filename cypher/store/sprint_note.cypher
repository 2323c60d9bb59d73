// Add to a sprint's log. An event's position makes it safe to send again.
MATCH (sprint:Sprint {id: $id})
SET sprint.updated_at = datetime()
FOREACH (fields IN $events |
  MERGE (sprint)-[:LOGGED]->(event:Event {position: fields.position}) ON CREATE SET event = fields
)
