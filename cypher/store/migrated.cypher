// Note that a migration is complete.
MERGE (migration:BposMigration {number: $number}) ON CREATE SET migration.at = datetime()
