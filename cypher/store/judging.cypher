// Give the judge a step after the route's, to hold its turns. Its stage has no links.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset
MATCH (job:Job {id: $job}), (page:Page {skillset: $skillset, name: 'judge', version: $version})
MERGE (stage:Stage {skillset: $skillset, name: 'judge'}) ON CREATE SET stage.page = 'judge', stage.retired = false
MERGE (job)-[:TOOK]->(step:Step {position: size(job.route) + 1})
MERGE (step)-[:AT]->(stage)
MERGE (step)-[:MOUNTED]->(page)
