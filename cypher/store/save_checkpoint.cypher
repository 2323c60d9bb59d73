// Save evidence with its revision, in one property so that no reader sees half of a save.
MERGE (checkpoint:Checkpoint {skillset: $skillset, key: $key}) SET checkpoint.saved = $saved
