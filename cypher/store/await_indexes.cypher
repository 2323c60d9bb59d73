// A statement planned while its index is being built would scan instead.
CALL db.awaitIndexes(3600)
