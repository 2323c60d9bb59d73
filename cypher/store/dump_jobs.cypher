// The next jobs by id, each with what it recalled and quoted.
MATCH (job:Job) WHERE job.id > $after
WITH job ORDER BY job.id LIMIT $limit
RETURN job {.*} AS job, COUNT { (job)-[:TOOK]->() } AS steps, {
  recalled: COLLECT {
    MATCH (job)-[:TOOK]->(step)-[recalled:RECALLED]->(lesson)
    RETURN [step.position, lesson.id, recalled.used, recalled.chance] ORDER BY step.position, lesson.id
  },
  quoted_jobs: COLLECT { MATCH (job)-[:QUOTED]->(other:Job) RETURN other.id ORDER BY other.id },
  quoted_lessons: COLLECT { MATCH (job)-[:QUOTED]->(lesson:Lesson) RETURN lesson.id ORDER BY lesson.id }
} AS shown
