// Lessons with their sources, oldest first.
MATCH (found:Lesson) WHERE found.id IN $ids
RETURN found {
  .*,
  sources: COLLECT {
    MATCH (found)-[:HAS_SOURCE]->(source)
    RETURN source {.*, job: head([(source)-[:CAME_FROM]->(job) | job.id])} ORDER BY source.at
  },
  contradicts: [(found)-[:CONTRADICTS]->(other) | other.id],
  supersedes: [(found)-[:SUPERSEDES]->(other) | other.id]
} AS lesson
ORDER BY found.learned_at, found.id
