// A ledger's entries between two revisions, in order.
MATCH (entry:Entry {skillset: $skillset}) USING INDEX entry:Entry(skillset, revision)
WHERE $since < entry.revision <= $until
MATCH (entry)-[:OF]->(job)
WITH job, entry ORDER BY entry.revision
RETURN job.id AS job, entry {.*} AS entry
