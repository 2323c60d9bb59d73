// The share of spend on turns that only asked to read, and gave no answer.
// Those are the turns whose outcome is `asked`. `share` is null if any turn is `unpriced`, and `known_share` is
// among the rest.
MATCH (stage:Stage)
CALL (stage) {
  MATCH (stage)<-[:AT]-()-[:SAID]->(turn)
  WITH turn.outcome = 'asked' AS reads, turn.cost AS cost
  RETURN reads, count(*) AS turns, count(cost) AS priced, sum(cost) AS known
}
WITH stage.skillset AS skillset, sum(turns) AS turns, sum(priced) AS priced, sum(known) AS known,
     sum(CASE WHEN reads THEN turns END) AS reading_turns, sum(CASE WHEN reads THEN priced END) AS reading_priced,
     sum(CASE WHEN reads THEN known END) AS reading
WITH *, CASE WHEN reading_priced > 0 OR reading_turns = 0 THEN toFloat(reading) END AS known_reading_cost
WITH *, CASE WHEN known > 0 THEN known_reading_cost / known END AS known_share
RETURN skillset, turns, reading_turns, CASE priced WHEN turns THEN known_share END AS share, known_share,
       known_reading_cost, CASE WHEN priced > 0 THEN known END AS known_cost, turns - priced AS unpriced
ORDER BY skillset;
