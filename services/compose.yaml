# NEO4J_PASSWORD=… docker compose -f services/compose.yaml up
name: bpos

services:
  neo4j:
    image: neo4j:2026.08.1
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Choose one of at least 8 characters, with no slash}
      # In these names "_" stands for "." and "__" for "_".
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_transaction_monitor_check_interval: 200ms
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    restart: unless-stopped

  bpos:
    build:
      context: ..
      dockerfile: services/Dockerfile
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    ports:
      - 127.0.0.1:8470:8470
    # It needn't wait for Neo4j to be ready: it answers 503 until then.
    depends_on:
      - neo4j
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped

volumes:
  data:
