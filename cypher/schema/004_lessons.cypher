// Lessons, and proposals to change a skillset's pages.
CREATE CONSTRAINT bpos_lesson IF NOT EXISTS FOR (n:Lesson) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT bpos_proposal IF NOT EXISTS FOR (n:Proposal) REQUIRE n.id IS UNIQUE;
CREATE INDEX bpos_lesson_status IF NOT EXISTS FOR (n:Lesson) ON (n.skillset, n.status);
CREATE INDEX bpos_proposal_status IF NOT EXISTS FOR (n:Proposal) ON (n.skillset, n.status);
CREATE FULLTEXT INDEX bpos_lesson_search IF NOT EXISTS FOR (n:Lesson) ON EACH [n.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}};
