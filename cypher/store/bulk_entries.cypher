// Add entries to a ledger in order, and store what now stands, unless any of their jobs has moved on since it was read.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset
CALL () {
  UNWIND $jobs AS read
  MATCH (job:Job {id: read.id}) USING INDEX SEEK job:Job(id)
  SET job.lock = true REMOVE job.lock
  WITH job, read WHERE job.turns = read.turns AND job.entries = read.entries
  RETURN count(*) AS unmoved
}
WITH skillset, skillset.revision AS before WHERE unmoved = size($jobs)
CALL (before) {
  UNWIND range(0, size($entries) - 1) AS index
  MATCH (job:Job {id: $entries[index][0]}) USING INDEX SEEK job:Job(id)
  CREATE (job)<-[:OF]-(entry:Entry)
  SET entry = $entries[index][1], entry.at = datetime($entries[index][2]), entry.revision = before + index + 1
  FOREACH (_ IN CASE WHEN entry.value IS NOT NULL THEN [1] END | SET entry:Observation)
  RETURN max(entry.at) AS at
}
SET skillset.revision = before + size($entries),
    skillset.latest_at = CASE WHEN skillset.latest_at > at THEN skillset.latest_at ELSE at END
WITH skillset
CALL () {
  UNWIND $jobs AS read
  MATCH (job:Job {id: read.id}) USING INDEX SEEK job:Job(id)
  SET job += read.summary
  WITH job, read
  MATCH (job)<-[:OF]-(each)
  SET each.standing = each.id IN read.standing, each.retracted = each.id IN read.retracted
}
RETURN skillset.revision AS revision
