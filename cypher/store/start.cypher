// Store a job and its steps, unless its route was chosen on pages or evidence that have since moved on.
MATCH (skillset:Skillset {name: $job.skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset,
     coalesce($revision, skillset.revision) = skillset.revision
     AND coalesce($version, skillset.version) = skillset.version AS current,
     CASE WHEN skillset.lessons IS NOT NULL AND EXISTS {
       MATCH (:Lesson {skillset: $job.skillset, status: 'promoted'})
     } THEN 'due' END AS recall
CALL (current, recall) {
  WITH * WHERE current
  CREATE (job:Job $job)
  SET job.at = datetime($at), job.recall = recall
  WITH job
  UNWIND range(1, size($job.route)) AS position
  MATCH (stage:Stage {skillset: $job.skillset, name: $job.route[position - 1]})
  MATCH (page:Page {skillset: $job.skillset, name: $pages[position - 1][0], version: $pages[position - 1][1]})
  CREATE (job)-[:TOOK]->(step:Step {position: position})-[:AT]->(stage), (step)-[:MOUNTED]->(page)
}
RETURN current, skillset.version AS version, skillset.revision AS revision, recall
