// These lessons, with their sources and all that they lead to.
MATCH (lesson:Lesson) WHERE lesson.id IN $ids
WITH lesson ORDER BY lesson.id
RETURN lesson {
  .*,
  sources: COLLECT {
    MATCH (lesson)-[:HAS_SOURCE]->(source)
    WITH source, [(source)-[:CAME_FROM]->(job) | job.id][0] AS job
    RETURN source {.*, job} ORDER BY source.at, job
  },
  drawn_by: COLLECT { MATCH (lesson)-[:DRAWN_BY]->(job) RETURN job.id ORDER BY job.id },
  contradicts: COLLECT { MATCH (lesson)-[:CONTRADICTS]->(other) RETURN other.id ORDER BY other.id },
  supersedes: COLLECT { MATCH (lesson)-[:SUPERSEDES]->(other) RETURN other.id ORDER BY other.id }
} AS dumped
