// The job that an entry is about.
MATCH (:Entry {id: $id})-[:OF]->(job) RETURN job.id AS job
