// Every retraction: what was taken back, by whom and why.
MATCH (retraction:Entry) WHERE retraction.retracts IS NOT NULL
MATCH (entry:Entry {id: retraction.retracts})-[:OF]->(job)
RETURN retraction.skillset AS skillset, job.id AS job, retraction.at AS at, retraction.by AS by,
       retraction.reason AS reason, entry.kind AS kind, entry.value AS value, entry.by AS said_by
ORDER BY skillset, at DESC, job;
