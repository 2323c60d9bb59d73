// Proposals whose ids start so, newest first, with what they cite.
MATCH (proposal:Proposal) WHERE proposal.id STARTS WITH $prefix
  AND ($skillset IS NULL OR proposal.skillset = $skillset) AND ($status IS NULL OR proposal.status = $status)
RETURN proposal {
  .*,
  lessons: COLLECT { MATCH (proposal)-[:CITES]->(lesson:Lesson) RETURN lesson.id ORDER BY lesson.id },
  jobs: COLLECT { MATCH (proposal)-[:CITES]->(job:Job) RETURN job.id ORDER BY job.at DESC },
  drawn_by: [(proposal)-[:DRAWN_BY]->(job) | job.id][0]
} AS proposal
ORDER BY proposal.at DESC
