// One sprint, and its log in order.
MATCH (sprint:Sprint {id: $id})
RETURN sprint {.*} AS sprint, COLLECT {
  MATCH (sprint)-[:LOGGED]->(event) RETURN event {.*} ORDER BY event.position
} AS events
