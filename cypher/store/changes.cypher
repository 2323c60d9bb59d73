// The jobs with an entry between two revisions, and their entries up to the second.
// Given a date, later entries are left out, except retractions, which hold at every date.
MATCH (changed:Entry {skillset: $skillset}) USING INDEX changed:Entry(skillset, revision)
WHERE $since < changed.revision <= $until AND ($at IS NULL OR changed.at <= $at OR changed.kind = 'retraction')
MATCH (changed)-[:OF]->(job)
WITH DISTINCT job
RETURN job.id AS id, job.route AS route, job.context AS context, COLLECT {
  MATCH (job)<-[:OF]-(entry)
  WHERE entry.revision <= $until AND ($at IS NULL OR entry.at <= $at OR entry.kind = 'retraction')
  RETURN entry {
    .id, .revision, .kind, .by, .value, .score, .tests, .compiled, .cost, .spent, .variants, .links, .retracts,
    .recalled, micros: entry.at.epochSeconds * 1000000 + entry.at.microsecond
  }
} AS entries
