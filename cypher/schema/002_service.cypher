// Tokens, the history of weights, and search by text or commit. Text is indexed after a commit, which needn't wait.
CREATE CONSTRAINT bpos_token IF NOT EXISTS FOR (n:Token) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT bpos_token_holder IF NOT EXISTS FOR (n:Token) REQUIRE n.holder IS UNIQUE;
CREATE CONSTRAINT bpos_flow IF NOT EXISTS FOR (n:Flow) REQUIRE (n.skillset, n.block) IS UNIQUE;
CREATE FULLTEXT INDEX bpos_text_search IF NOT EXISTS FOR (n:Job|Turn|Text|Entry)
ON EACH [n.objective, n.criteria, n.constraints, n.tags, n.reason, n.gate_reason,
         n.prompt, n.reply, n.reasoning, n.tool_calls, n.tool_text, n.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words', `fulltext.eventually_consistent`: true}};
CREATE INDEX bpos_job_commit IF NOT EXISTS FOR (n:Job) ON (n.commit);
