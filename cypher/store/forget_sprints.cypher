// Replace sprints' plans and events with these, which lack some jobs' text. Each event keeps its date.
UNWIND $items AS emptied
MATCH (sprint:Sprint {id: emptied.id}) USING INDEX SEEK sprint:Sprint(id)
SET sprint += {plan: emptied.plan, exact: null}, sprint.reason = CASE WHEN sprint.reason <> '' THEN '[forgotten]' END
WITH sprint, emptied
UNWIND emptied.events AS fields
MATCH (sprint)-[:LOGGED]->(event {position: fields.position})
WITH event, fields, event.at AS at
SET event = fields, event.at = at
