// What the gate decided and why, and what people then said.
// Approvals under a reason mean that it holds good work back. Refusals after `commit` mean that bad work gets by.
MATCH (job:Job) WHERE job.gate IS NOT NULL
// Without the score or the files that a reason names, so that like reasons group together.
WITH job, CASE WHEN job.gate_reason STARTS WITH 'its score of ' THEN 'its score is too low'
               ELSE split(job.gate_reason, ': ')[0] END AS reason
RETURN job.skillset AS skillset, job.gate AS gate, reason, count(*) AS jobs,
       count(CASE job.verdict WHEN 'approved' THEN 1 END) AS approved,
       count(CASE job.verdict WHEN 'refused' THEN 1 END) AS refused,
       count(CASE job.awaits WHEN 'person' THEN 1 END) AS waiting
ORDER BY skillset, jobs DESC, gate, reason;
