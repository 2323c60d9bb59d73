// These jobs with their entries, and the digests of those of these entries that are stored.
RETURN COLLECT {
  UNWIND $jobs AS id
  MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id) WHERE job.skillset = $skillset
  RETURN job {.id, .route, .given, .turns, .spent, entries: [(job)<-[:OF]-(entry) | entry {.*}]}
} AS jobs, COLLECT {
  UNWIND $ids AS id
  MATCH (entry:Entry {id: id}) USING INDEX SEEK entry:Entry(id) RETURN [id, entry.digest]
} AS taken
