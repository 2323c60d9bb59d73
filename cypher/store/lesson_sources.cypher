// The standing refusals, and the jobs that repaired a failure: their own check's, their tests', or a sprint's.
CALL () {
  MATCH (entry:Entry)-[:OF]->(job)
  WHERE entry.skillset IN $skillsets AND entry.revision > 0 AND entry.kind = 'verdict' AND entry.value = 0
    AND entry.standing AND ($job IS NULL OR job.id = $job)
  RETURN {kind: 'refusal', at: entry.at, by: entry.by, job: job.id, entry: entry.id} AS source
  UNION
  MATCH (entry:Entry)-[:OF]->(job)
  WHERE entry.skillset IN $skillsets AND entry.revision > 0 AND entry.kind IN ['score', 'tests'] AND entry.standing
    AND ($job IS NULL OR job.id = $job) AND job.outcome >= 0.5
  WITH job, max(entry.at) AS at
  WHERE job.tests = 'passed' AND EXISTS {
      (job)<-[:OF]-(failed {tests: 'failed'}) WHERE NOT coalesce(failed.retracted, false)
    }
    OR EXISTS {
      MATCH (job)-[:TOOK]->()-[:SAID]->(turn)
      WHERE turn.failures > 0 OR turn.prompt STARTS WITH $failed
        OR EXISTS { (turn)-[:HEARD]->(long) WHERE long.text STARTS WITH $failed }
    }
    OR EXISTS {
      MATCH (order:Event {job: job.id, kind: 'job'})<-[:LOGGED]-()-[:LOGGED]->(repair {kind: 'repair'})
      WHERE repair.name = order.name
    }
  RETURN {kind: 'repair', at: at, job: job.id} AS source
}
RETURN source ORDER BY source.at
