// Add an entry to the ledger and store what now stands, unless the job has moved on since the caller read it.
// $links is their snapshot with this entry, which holds only if it gets the revision that the caller foresaw.
// Every writer locks the skillset before the job. `SET n.x = n.x` would be no lock: it writes back a stale value.
MATCH (skillset:Skillset {name: $entry.skillset}), (job:Job {id: $job})
SET skillset.lock = true REMOVE skillset.lock
SET job.lock = true REMOVE job.lock
WITH skillset, job, datetime($at) AS at WHERE job.turns = $turns AND job.entries = $entries
SET skillset.revision = skillset.revision + 1,
    skillset.latest_at = CASE WHEN skillset.latest_at > at THEN skillset.latest_at ELSE at END,
    job += $summary, job.entries = $entries + 1
CREATE (job)<-[:OF]-(entry:Entry $entry)
SET entry.revision = skillset.revision, entry.at = at
FOREACH (_ IN CASE WHEN $entry.value IS NOT NULL THEN [1] END | SET entry:Observation)
WITH skillset, job, skillset.revision = $links.revision AND skillset.version = $links.version AS foreseen
CALL (job) {
  MATCH (job)<-[:OF]-(each)
  SET each.standing = each.id IN $standing, each.retracted = each.id IN $retracted
}
CALL (skillset, foreseen) {
  WITH skillset, datetime($links.at) AS at WHERE foreseen
  SET skillset.weighed_revision = skillset.revision
  WITH skillset, at
  MATCH (skillset)-[:HAS_STAGE]->()-[link:LINK]->()
  SET link.weight = $links.weights[link.position], link.share = $links.shares[link.position], link.weighed_at = at
}
RETURN skillset.version AS version, skillset.revision AS revision, foreseen
