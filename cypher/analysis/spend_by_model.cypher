// What each model's turns cost, by the model that really spoke.
// `cost` is null if any turn is `unpriced`, and `known_cost` sums the rest. `tokens` is null if any turn has no count.
MATCH (stage:Stage)
CALL (stage) {
  MATCH (stage)<-[:AT]-()-[:SAID]->(turn)
  WITH turn.model AS model, turn.cost AS cost, turn.total_tokens AS tokens
  RETURN model, count(*) AS turns, count(cost) AS priced, sum(cost) AS known,
         count(tokens) AS counted, sum(tokens) AS tokens
}
WITH stage.skillset AS skillset, model, sum(turns) AS turns, sum(priced) AS priced, sum(known) AS known,
     sum(counted) AS counted, sum(tokens) AS tokens
RETURN skillset, model, turns, CASE counted WHEN turns THEN tokens END AS tokens,
       CASE priced WHEN turns THEN known END AS cost,
       CASE WHEN priced > 0 THEN known END AS known_cost, turns - priced AS unpriced
ORDER BY skillset, coalesce(known_cost, -1) DESC, model;
