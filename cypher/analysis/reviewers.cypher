// Each person's standing verdicts, and how often they overruled the judge.
// To overrule is to refuse a score of 0.6 or more, or to approve a lower one.
MATCH (job:Job) WHERE job.verdict IS NOT NULL
MATCH (job)<-[:OF]-(verdict {kind: 'verdict', standing: true})
RETURN job.skillset AS skillset, verdict.by AS by, count(CASE WHEN verdict.value = 1 THEN 1 END) AS approved,
       count(CASE WHEN verdict.value = 0 THEN 1 END) AS refused,
       count(CASE WHEN (verdict.value = 1) <> (job.score >= 0.6) THEN 1 END) AS overruled, max(verdict.at) AS latest
ORDER BY skillset, approved + refused DESC, by;
