// These jobs, and whether each has text. One that was forgotten may have been given a reason since.
UNWIND $items AS id
MATCH (job:Job {id: id}) USING INDEX SEEK job:Job(id)
RETURN job {.id, .status, .given, .exact} AS job, job.digest <> 'forgotten' OR EXISTS {
  (job)<-[:OF]-(entry) WHERE entry.digest <> 'forgotten'
    AND coalesce(entry.reason, entry.gate_reason, entry.diff, entry.test_output, entry.findings) IS NOT NULL
} AS has_text
