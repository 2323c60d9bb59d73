// The share of turns that kept their prompt, their reply and their reasoning.
// Empty text isn't kept text. A turn that only called tools has kept its reply, as those calls.
MATCH (stage:Stage)
CALL (stage) {
  MATCH (stage)<-[:AT]-()-[:SAID]->(turn)
  // A long prompt is in a Text, which needn't be read to be counted.
  RETURN count(*) AS turns,
         count(CASE WHEN turn.prompt <> '' THEN 1 WHEN EXISTS { (turn)-[:HEARD]->() } THEN 1 END) AS prompts,
         count(CASE WHEN turn.reply <> '' THEN 1 WHEN turn.tool_calls <> '[]' THEN 1 END) AS replies,
         count(CASE WHEN turn.reasoning <> '' THEN 1 END) AS reasonings
}
WITH stage.skillset AS skillset, sum(turns) AS turns, sum(prompts) AS prompts, sum(replies) AS replies,
     sum(reasonings) AS reasonings
WHERE turns > 0
RETURN skillset, turns, toFloat(prompts) / turns AS prompt, toFloat(replies) / turns AS reply,
       toFloat(reasonings) / turns AS reasoning
ORDER BY skillset;
