// The job that planned a goal, if this memory holds it and it can still take a score.
MATCH (goal:Goal {id: $id})
RETURN [(goal)-[:PLANNED_BY]->(job) WHERE job.status IN ['running', 'finished'] | job.id][0] AS planner
