// Tokens, the weights' history, and search by text. The text is indexed after the commit, so writes don't wait for it.
CREATE CONSTRAINT bpos_token IF NOT EXISTS FOR (n:Token) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT bpos_token_holder IF NOT EXISTS FOR (n:Token) REQUIRE n.holder IS UNIQUE;
CREATE CONSTRAINT bpos_flow IF NOT EXISTS FOR (n:Flow) REQUIRE (n.skillset, n.block) IS UNIQUE;
CREATE FULLTEXT INDEX bpos_text_search IF NOT EXISTS FOR (n:Job|Turn|Text|Entry)
ON EACH [n.objective, n.criteria, n.constraints, n.tags, n.reason, n.prompt, n.reply, n.reasoning, n.tool_calls, n.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words', `fulltext.eventually_consistent`: true}};
