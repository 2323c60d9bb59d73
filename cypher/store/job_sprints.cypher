// The sprints that have ordered a job.
MATCH (:Event {job: $job, kind: 'job'})<-[:LOGGED]-(sprint) RETURN sprint.id AS id
