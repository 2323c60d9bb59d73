// Refresh the links' snapshot, unless a newer one is already there.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
WITH skillset WHERE skillset.version = $version AND skillset.weighed_revision <= $revision
SET skillset.weighed_revision = $revision
WITH skillset, datetime($at) AS at
MATCH (skillset)-[:HAS_STAGE]->()-[link:LINK]->()
SET link.weight = $weights[link.position], link.share = $shares[link.position], link.weighed_at = at
