"""Neo4j: the connection, its statements, migrations and the embedded server."""
