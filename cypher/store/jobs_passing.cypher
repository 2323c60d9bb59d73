// Up to so many of the jobs that pass every filter, and how many turns they have in all.
MATCH (job:Job) WHERE job.at < datetime($before)
  AND all(pair IN $equal WHERE job[pair[0]] = pair[1])
  AND all(pair IN $among WHERE any(item IN job[pair[0]] WHERE item IN pair[1]))
  AND ($link IS NULL OR any(walk IN [['start'] + job.route + ['end']] WHERE
       any(i IN range(1, size(walk) - 1) WHERE walk[i - 1] IN $link[0] AND walk[i] IN $link[1])))
WITH job LIMIT $limit
RETURN collect(job.id) AS ids, sum(job.turns) AS turns
