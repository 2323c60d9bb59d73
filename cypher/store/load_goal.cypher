// Add a goal with its sprints and their logs, and link the jobs that are here. A taken id fails it whole.
CREATE (goal:Goal) SET goal = $goal, goal.at = datetime($goal.at)
WITH goal
CALL (goal) {
  MATCH (job:Job {id: $goal.planned_by}) CREATE (goal)-[:PLANNED_BY]->(job)
}
UNWIND $sprints AS each
CREATE (goal)-[:HAS_SPRINT]->(sprint:Sprint)
SET sprint = each.sprint, sprint.updated_at = datetime(each.sprint.updated_at)
WITH sprint, each
UNWIND each.events AS fields
CREATE (sprint)-[:LOGGED]->(event:Event) SET event = fields, event.at = datetime(fields.at)
WITH sprint, event WHERE event.kind = 'job'
MATCH (job:Job {id: event.job})
MERGE (sprint)-[:HAS_JOB {name: event.name}]->(job)
