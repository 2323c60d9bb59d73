// A skillset's latest version and revision. The SET takes its lock, so every entry up to that revision is whole.
MATCH (skillset:Skillset {name: $skillset})
SET skillset.lock = true REMOVE skillset.lock
RETURN skillset.version AS version, skillset.revision AS revision, skillset.latest_at AS latest_at
