// The forecast against the outcome, for each tenth of the forecast's range.
// `band` is where the tenth starts, and `error` is the mean absolute difference. The two costs are means over the same
// `costed` jobs: those that finished, with both a forecast cost and a known one.
MATCH (job:Job) WHERE job.outcome IS NOT NULL
WITH job, job.predicted_outcome AS forecast,
     job.status = 'finished' AND job.cost IS NOT NULL AND job.predicted_cost IS NOT NULL AS costed
RETURN job.skillset AS skillset, CASE WHEN forecast >= 1 THEN 0.9 ELSE floor(forecast * 10) / 10 END AS band,
       count(*) AS jobs, avg(forecast) AS forecast, avg(job.outcome) AS outcome,
       avg(abs(job.outcome - forecast)) AS error, count(CASE WHEN costed THEN 1 END) AS costed,
       avg(CASE WHEN costed THEN job.predicted_cost END) AS forecast_cost,
       avg(CASE WHEN costed THEN job.cost END) AS mean_cost
ORDER BY skillset, band;
