// How far the judge's two graders are apart, on the standing scores.
MATCH (job:Job) WHERE job.second_grader IS NOT NULL
WITH job, abs(job.first_grader - job.second_grader) AS gap
RETURN job.skillset AS skillset, count(*) AS jobs, avg(job.first_grader) AS first_grader,
       avg(job.second_grader) AS second_grader, count(CASE WHEN gap = 0 THEN 1 END) AS agreed,
       avg(gap) AS mean_gap, max(gap) AS widest_gap
ORDER BY skillset;
