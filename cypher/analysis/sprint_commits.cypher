// Each commit on a sprint's branch, traced to its job, sprint, goal and ticket.
// It is the commit as it landed, whose hash may differ from that of the job's own. A job that changed nothing has none.
MATCH (goal:Goal)-[:HAS_SPRINT]->(sprint)-[:LOGGED]->(event:Event {kind: 'commit'}) WHERE event.commit IS NOT NULL
OPTIONAL MATCH (job:Job {id: event.job})
RETURN job.skillset AS skillset, event.commit AS commit, event.ticket AS ticket, event.job AS job,
       job.verdict AS verdict, sprint.id AS sprint, goal.text AS goal, event.branch AS branch, event.at AS at
ORDER BY skillset, at DESC, event.position DESC;
