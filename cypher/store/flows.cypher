// The saved flow of each block of a skillset's ledger, from one on.
MATCH (flow:Flow {skillset: $skillset}) WHERE flow.block >= $first
RETURN flow.block AS block, flow.saved AS saved
