// Store where a sprint stands, and link it to those of its jobs that have started.
MATCH (sprint:Sprint {id: $id})
SET sprint += $shown, sprint.updated_at = datetime()
WITH sprint
UNWIND $jobs AS pair
MATCH (job:Job {id: pair[0]})
MERGE (sprint)-[:HAS_JOB {name: pair[1]}]->(job)
