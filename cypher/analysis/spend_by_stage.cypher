// What each stage's turns cost, the judge's and retired stages' included.
// `cost` is null if any turn is `unpriced`, and `known_cost` sums the rest. A cost stated for a whole job isn't here.
MATCH (stage:Stage)
CALL (stage) {
  MATCH (stage)<-[:AT]-()-[:SAID]->(turn)
  WITH turn.cost AS cost
  RETURN count(*) AS turns, count(cost) AS priced, sum(cost) AS known
}
WITH * WHERE turns > 0
RETURN stage.skillset AS skillset, stage.name AS stage, turns, CASE priced WHEN turns THEN known END AS cost,
       CASE WHEN priced > 0 THEN known END AS known_cost, turns - priced AS unpriced
ORDER BY skillset, coalesce(known_cost, -1) DESC, stage;
