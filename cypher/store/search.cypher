// The jobs whose contract, turn or reason best matches a Lucene query, each with the text around `word`.
// `few` may name all the jobs that pass the filters. Other jobs' matches are then dropped without being followed.
CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
WITH COLLECT {
  UNWIND $few AS id
  MATCH (job:Job {id: id})
  UNWIND [(job)-[:TOOK|SAID|HEARD*0..3]->(node) | node] + [(job)<-[:OF]-(node) | node] AS node
  RETURN node
} AS theirs
CALL db.index.fulltext.queryNodes('bpos_text_search', $query) YIELD node WHERE $few IS NULL OR node IN theirs
CALL (node) {
  MATCH (node)-[:OF*0..1]->(job:Job) RETURN job
  UNION ALL
  MATCH (node)<-[:HEARD*0..1]-()<-[:SAID]-()<-[:TOOK]-(job) RETURN job
}
WITH DISTINCT job
WITH job, ['start'] + job.route + ['end'] AS walk
WHERE job.at < datetime($before) AND all(pair IN $equal WHERE job[pair[0]] = pair[1])
  AND all(pair IN $among WHERE any(item IN job[pair[0]] WHERE item IN pair[1]))
  AND ($link IS NULL OR any(i IN range(1, size(walk) - 1) WHERE walk[i - 1] IN $link[0] AND walk[i] IN $link[1]))
WITH job SKIP $offset LIMIT $limit
WITH job, COLLECT {
  CALL (job) {
    UNWIND [job.objective] + job.criteria + job.constraints + job.tags + [(job)<-[:OF]-(entry) | entry.reason]
           + [(job)<-[:OF]-(entry) | entry.gate_reason] AS text
    RETURN null AS turn, text
    UNION ALL
    MATCH (job)-[:TOOK]->()-[:SAID]->(turn)
    UNWIND [turn.reply, turn.reasoning, turn.tool_calls, turn.prompt] + [(turn)-[:HEARD]->(long) | long.text] AS text
    RETURN turn.id AS turn, text
  }
  WITH turn, text WHERE toLower(text) CONTAINS $word
  WITH turn, text, size(split(toLower(text), $word)[0]) - 60 AS first LIMIT 1
  RETURN {turn: turn, excerpt: CASE WHEN first > 0 THEN '…' + substring(text, first, 200) ELSE left(text, 200) END}
}[0] AS found
RETURN job {.*} AS job, found.turn AS turn, coalesce(found.excerpt, left(job.objective, 200)) AS excerpt
