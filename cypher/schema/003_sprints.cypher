// Goals, their sprints, and each sprint's log.
CREATE CONSTRAINT bpos_goal IF NOT EXISTS FOR (n:Goal) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_sprint IF NOT EXISTS FOR (n:Sprint) REQUIRE n.id IS UNIQUE;
CREATE INDEX bpos_event_job IF NOT EXISTS FOR (n:Event) ON (n.job);
