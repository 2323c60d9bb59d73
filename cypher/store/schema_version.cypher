// The last migration applied, or 0.
MATCH (migration:BposMigration) WHERE migration.number > 0
RETURN coalesce(max(migration.number), 0) AS number
