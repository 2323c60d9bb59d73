// The sprints of one goal, of one repo or of all: the newest goal's first, and each goal's in order.
MATCH (goal:Goal)-[:HAS_SPRINT]->(sprint)
WHERE goal.id IS NOT NULL AND ($goal IS NULL OR goal.id = $goal) AND ($repo IS NULL OR goal.repo = $repo)
RETURN goal {.*} AS goal, sprint {.*, plan: null} AS sprint ORDER BY goal.at DESC, goal.id, sprint.position
