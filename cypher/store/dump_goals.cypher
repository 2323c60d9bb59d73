// The next goal by id, with its sprints and their logs in order.
MATCH (goal:Goal) WHERE goal.id > $after
WITH goal ORDER BY goal.id LIMIT 1
RETURN goal {.*} AS goal, COLLECT {
  MATCH (goal)-[:HAS_SPRINT]->(sprint)
  RETURN [sprint {.*}, COLLECT { MATCH (sprint)-[:LOGGED]->(event) RETURN event {.*} ORDER BY event.position }]
  ORDER BY sprint.position, sprint.id
} AS sprints
