// The judge's score where tests passed, failed or weren't run.
// If the scores are alike, the judge can't see what the tests see. `liked` counts scores of 0.6 or more.
MATCH (job:Job) WHERE job.score IS NOT NULL
RETURN job.skillset AS skillset, coalesce(job.tests, 'not run') AS tests, count(*) AS jobs, avg(job.score) AS score,
       count(CASE WHEN job.score >= 0.6 THEN 1 END) AS liked, avg(job.outcome) AS outcome
ORDER BY skillset, tests;
