// Revisions have no gaps, so this is `until` unless somebody has deleted an entry or its job.
MATCH (entry:Entry {skillset: $skillset}) WHERE 0 < entry.revision <= $until AND EXISTS { (entry)-[:OF]->() }
RETURN count(entry) AS entries
