// Everything on the ledger about a job, in the order stored.
MATCH (:Job {id: $job})<-[:OF]-(entry:Entry)
RETURN entry {.*} AS entry ORDER BY entry.revision
