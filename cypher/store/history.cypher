// The jobs with an entry between two dates, and their entries up to the second. A retraction holds at every date.
MATCH (dated:Entry {skillset: $skillset})-[:OF]->(job)
WHERE $since < dated.at <= $until
WITH DISTINCT job
RETURN job.id AS id, job.route AS route, job.context AS context, COLLECT {
  MATCH (job)<-[:OF]-(entry) WHERE entry.revision <= $revision AND (entry.at <= $until OR entry.kind = 'retraction')
  RETURN entry {
    .id, .revision, .kind, .by, .value, .score, .tests, .compiled, .cost, .spent, .variants, .links, .retracts,
    micros: entry.at.epochSeconds * 1000000 + entry.at.microsecond
  }
} AS entries
