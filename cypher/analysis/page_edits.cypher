// How jobs ended before and after each edit of a page.
// A job counts for the version that it mounted, if it has an outcome and didn't fail before that page. Versions are in
// the order first synced, so one that was restored keeps its first place. Other things change too: this is no experiment.
MATCH (page:Page)
WITH page ORDER BY page.synced_at, page.version
WITH page.skillset AS skillset, page.name AS name, collect(page) AS pages WHERE size(pages) > 1
CALL (pages) {
  UNWIND pages AS page
  CALL (page) {
    MATCH (page)<-[:MOUNTED]-(step)<-[:TOOK]-(job) WHERE job.outcome IS NOT NULL
    WITH job WHERE CASE job.status WHEN 'failed' THEN
      step.position <= head([(job)<-[:OF]-(entry {kind: 'failure', standing: true}) | entry.links]) ELSE true END
    RETURN count(*) AS jobs, avg(job.outcome) AS outcome, avg(job.cost) AS cost, count(*) - count(job.cost) AS unpriced
  }
  WITH * ORDER BY page.synced_at, page.version
  RETURN collect(page {.version, .synced_at, jobs, outcome, cost, unpriced}) AS versions
}
UNWIND range(1, size(versions) - 1) AS i
WITH skillset, name, versions[i - 1] AS old, versions[i] AS new
RETURN skillset, name AS page, new.version AS version, new.synced_at AS edited_at,
       old.jobs AS jobs_before, new.jobs AS jobs_after, old.outcome AS outcome_before, new.outcome AS outcome_after,
       old.cost AS mean_cost_before, new.cost AS mean_cost_after, old.unpriced + new.unpriced AS unpriced
ORDER BY skillset, page, edited_at;
