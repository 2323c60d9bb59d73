// The share of turns that kept their prompt, their reply and their reasoning.
// Empty or forgotten text isn't kept text. A turn that only called tools has kept its reply, as those calls.
MATCH (stage:Stage)
CALL (stage) {
  MATCH (stage)<-[:AT]-()-[:SAID]->(turn)
  RETURN turn.kept AS kept, count(*) AS turns
}
// `kept` is the sum of 1 for a prompt, 2 for a reply and 4 for reasoning.
WITH stage.skillset AS skillset, sum(turns) AS turns, sum(turns * (kept % 2)) AS prompts,
     sum(turns * (kept / 2 % 2)) AS replies, sum(turns * (kept / 4)) AS reasonings
RETURN skillset, turns, toFloat(prompts) / turns AS prompt, toFloat(replies) / turns AS reply,
       toFloat(reasonings) / turns AS reasoning
ORDER BY skillset;
