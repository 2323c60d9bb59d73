// The stages at which jobs failed, with the latest reason.
// The stage is the last one reached, or `end` if every stage had answered.
MATCH (job:Job) WHERE job.status = 'failed'
MATCH (job)<-[:OF]-(failure {kind: 'failure', standing: true})
WITH job, failure ORDER BY failure.at DESC
WITH job.skillset AS skillset, coalesce(job.route[failure.links - 1], 'end') AS stage, count(*) AS jobs,
     head(collect(job)) AS latest
RETURN skillset, stage, jobs, latest.id AS latest_job, latest.reason AS latest_reason
ORDER BY skillset, jobs DESC, stage;
