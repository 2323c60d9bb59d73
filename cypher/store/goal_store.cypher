// Make these a goal's sprints. Any other that has begun is kept, as replaced.
MERGE (goal:Goal {id: $goal.id}) ON CREATE SET goal.at = datetime()
SET goal += $goal
WITH goal
CALL (goal) {
  MATCH (job:Job {id: $goal.planned_by}) MERGE (goal)-[:PLANNED_BY]->(job)
}
CALL (goal) {
  MATCH (goal)-[:HAS_SPRINT]->(sprint) WHERE NOT sprint.id IN [fields IN $sprints | fields.id]
  SET sprint.status = 'replaced', sprint.reason = 'its blueprint was edited'
  WITH sprint WHERE NOT EXISTS { (sprint)-[:LOGGED]->() }
  DETACH DELETE sprint
}
UNWIND $sprints AS fields
MERGE (sprint:Sprint {id: fields.id})
MERGE (goal)-[:HAS_SPRINT]->(sprint)
SET sprint += fields, sprint.updated_at = datetime(), sprint.status = CASE
  WHEN sprint.status IS NULL AND fields.position > 1 THEN 'pending'
  WHEN sprint.status IS NULL OR sprint.status = 'replaced' THEN 'running'
  ELSE sprint.status END
