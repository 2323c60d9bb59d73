// Whoever saves a block saves the same, so a race does no harm.
MERGE (flow:Flow {skillset: $skillset, block: $block}) SET flow.saved = $saved
