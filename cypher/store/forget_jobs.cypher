// Remove the text of jobs, of their entries and of the goals that they planned.
// A diff that wasn't empty must stay so, since that decides whether an approval commits.
UNWIND $items AS emptied
MATCH (job:Job {id: emptied.id}) USING INDEX SEEK job:Job(id)
SET job.lock = true REMOVE job.lock
SET job += emptied, job += {objective: $text, criteria: [], constraints: [], digest: $digest},
    job.reason = CASE WHEN job.reason <> '' THEN $text END,
    job.gate_reason = CASE WHEN job.gate_reason <> '' THEN $text END
WITH job
CALL (job) {
  MATCH (job)<-[:OF]-(entry)
  WHERE coalesce(entry.reason, entry.gate_reason, entry.diff, entry.test_output, entry.findings) IS NOT NULL
  SET entry += {digest: $digest, findings: null, exact: null},
      entry.reason = CASE WHEN entry.reason <> '' THEN $text END,
      entry.gate_reason = CASE WHEN entry.gate_reason <> '' THEN $text END,
      entry.diff = CASE WHEN entry.diff <> '' THEN $text ELSE entry.diff END,
      entry.test_output = CASE WHEN entry.test_output <> '' THEN $text END
}
CALL (job) {
  MATCH (job)<-[:PLANNED_BY]-(goal) SET goal += {text: $text, exact: null}
}
