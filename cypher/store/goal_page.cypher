// Some goals, the newest first, with a row for each of their sprints in order.
MATCH (goal:Goal) WHERE goal.id IS NOT NULL
WITH goal ORDER BY goal.at DESC, goal.id SKIP $offset LIMIT $limit
MATCH (goal)-[:HAS_SPRINT]->(sprint)
RETURN goal {.*} AS goal, sprint {.*, plan: null} AS sprint ORDER BY goal.at DESC, goal.id, sprint.position
