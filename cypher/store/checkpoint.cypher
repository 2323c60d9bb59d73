// The evidence that a process last saved for this shape of procedure.
MATCH (checkpoint:Checkpoint {skillset: $skillset, key: $key})
RETURN checkpoint.saved AS saved
