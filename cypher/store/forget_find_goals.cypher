// The goals whose sprints ordered these jobs, with all their sprints and logs.
UNWIND $items AS id
MATCH (event:Event {job: id}) USING INDEX SEEK event:Event(job)
MATCH (event)<-[:LOGGED]-()<-[:HAS_SPRINT]-(goal)
WITH DISTINCT goal
RETURN goal.id AS id, goal.repo IS NOT NULL AS may_run, [(goal)-[:PLANNED_BY]->(job) | job.id] AS planners, COLLECT {
  MATCH (goal)-[:HAS_SPRINT]->(sprint)
  RETURN [sprint {.*}, [(sprint)-[:LOGGED]->(event) | event {.*}]] ORDER BY sprint.position, sprint.id
} AS sprints
