// What a sync with this id stored.
MATCH (sync:Sync {id: $id}) RETURN sync.digest AS digest
