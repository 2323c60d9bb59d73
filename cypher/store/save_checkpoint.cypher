// `saved` repeats the revision and the date, so that no reader is misled by half of a save.
MERGE (checkpoint:Checkpoint {skillset: $skillset, key: $key, block: $block})
SET checkpoint.saved = $saved, checkpoint.revision = $revision, checkpoint.latest = $latest
