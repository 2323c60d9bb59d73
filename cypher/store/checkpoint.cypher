// The newest evidence saved for this shape of procedure that holds nothing past a revision and a date.
MATCH (checkpoint:Checkpoint {skillset: $skillset, key: $key})
WHERE checkpoint.block >= 0 AND checkpoint.revision <= $revision AND checkpoint.latest <= $latest
WITH checkpoint ORDER BY checkpoint.block DESC LIMIT 1
RETURN checkpoint.saved AS saved
