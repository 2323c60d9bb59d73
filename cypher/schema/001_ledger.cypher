// Keys and indexes for skillsets, jobs, turns and the ledger.
CREATE CONSTRAINT bpos_migration IF NOT EXISTS FOR (n:BposMigration) REQUIRE n.number IS UNIQUE;
CREATE CONSTRAINT bpos_skillset IF NOT EXISTS FOR (n:Skillset) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT bpos_procedure IF NOT EXISTS FOR (n:Procedure) REQUIRE (n.skillset, n.version) IS UNIQUE;
CREATE CONSTRAINT bpos_page IF NOT EXISTS FOR (n:Page) REQUIRE (n.skillset, n.name, n.version) IS UNIQUE;
CREATE CONSTRAINT bpos_stage IF NOT EXISTS FOR (n:Stage) REQUIRE (n.skillset, n.name) IS UNIQUE;
CREATE CONSTRAINT bpos_sync IF NOT EXISTS FOR (n:Sync) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_job IF NOT EXISTS FOR (n:Job) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_turn IF NOT EXISTS FOR (n:Turn) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_text IF NOT EXISTS FOR (n:Text) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT bpos_entry IF NOT EXISTS FOR (n:Entry) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_checkpoint IF NOT EXISTS FOR (n:Checkpoint) REQUIRE (n.skillset, n.key, n.block) IS UNIQUE;
CREATE INDEX bpos_job_at IF NOT EXISTS FOR (n:Job) ON (n.at);
CREATE INDEX bpos_job_awaits IF NOT EXISTS FOR (n:Job) ON (n.awaits);
CREATE INDEX bpos_entry_revision IF NOT EXISTS FOR (n:Entry) ON (n.skillset, n.revision);
CREATE INDEX bpos_entry_at IF NOT EXISTS FOR (n:Entry) ON (n.skillset, n.at);
