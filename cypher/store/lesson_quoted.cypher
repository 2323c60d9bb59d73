// Note the jobs and lessons whose text a job is shown.
MATCH (job:Job {id: $job})
CALL (job) { MATCH (other:Job) WHERE other.id IN $jobs MERGE (job)-[:QUOTED]->(other) }
CALL (job) { MATCH (lesson:Lesson) WHERE lesson.id IN $lessons MERGE (job)-[:QUOTED]->(lesson) }
