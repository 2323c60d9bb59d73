// The most recently observed jobs whose route has a link, under any name of its two ends.
MATCH (dated:Entry {skillset: $skillset})-[:OF]->(job) WHERE dated.at IS NOT NULL
WITH dated, job, ['start'] + job.route + ['end'] AS walk
WHERE any(i IN range(1, size(walk) - 1) WHERE walk[i - 1] IN $names[0] AND walk[i] IN $names[1])
WITH job ORDER BY dated.at DESC LIMIT $limit
WITH DISTINCT job
RETURN job.id AS id, job.route AS route, job.context AS context, COLLECT {
  MATCH (job)<-[:OF]-(entry) WHERE entry.revision <= $until
  RETURN entry {
    .id, .revision, .kind, .by, .value, .score, .tests, .compiled, .cost, .spent, .variants, .links, .retracts,
    micros: entry.at.epochSeconds * 1000000 + entry.at.microsecond
  }
} AS entries, job.objective AS objective
