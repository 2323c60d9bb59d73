// The goal and status of each of these sprints that exists, and the length of its log.
MATCH (sprint:Sprint) WHERE sprint.id IN $ids
RETURN sprint.id AS id, sprint.goal AS goal, sprint.status AS status, COUNT { (sprint)-[:LOGGED]->() } AS events
