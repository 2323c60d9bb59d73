// The jobs with an entry between two revisions, and their entries up to the second.
MATCH (changed:Entry {skillset: $skillset})-[:OF]->(job)
WHERE $since < changed.revision <= $until
WITH DISTINCT job
RETURN job.id AS id, job.route AS route, job.context AS context, COLLECT {
  MATCH (job)<-[:OF]-(entry) WHERE entry.revision <= $until
  RETURN entry {
    .id, .revision, .kind, .by, .value, .score, .tests, .compiled, .cost, .spent, .variants, .links, .retracts,
    micros: entry.at.epochSeconds * 1000000 + entry.at.microsecond
  }
} AS entries
