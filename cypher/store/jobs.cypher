// The newest jobs that pass every filter, from just past a date and an id.
// The date comes as text, like those stored: one instant in two notations of UTC is unequal.
MATCH (job:Job) WHERE job.at <= datetime($at) AND (job.at < datetime($at) OR job.id < $id)
  AND all(pair IN $equal WHERE job[pair[0]] = pair[1])
  AND all(pair IN $among WHERE any(item IN job[pair[0]] WHERE item IN pair[1]))
  AND ($link IS NULL OR any(walk IN [['start'] + job.route + ['end']] WHERE
       any(i IN range(1, size(walk) - 1) WHERE walk[i - 1] IN $link[0] AND walk[i] IN $link[1])))
WITH job ORDER BY job.at DESC, job.id DESC LIMIT $limit
RETURN job {.*} AS job
