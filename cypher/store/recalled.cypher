// Whether a job's lessons are yet to be chosen, and those that each step used or left out, oldest first.
MATCH (job:Job {id: $job})
RETURN job.recall = 'due' AND job.entries = 0 AS due, COLLECT {
  MATCH (job)-[:TOOK]->(step)-[recalled:RECALLED]->(lesson)
  RETURN recalled {
    .used, .chance, step: step.position,
    lesson: CASE WHEN recalled.used THEN lesson {.id, .text} ELSE lesson {.id} END
  } ORDER BY lesson.learned_at, lesson.id
} AS recalled
