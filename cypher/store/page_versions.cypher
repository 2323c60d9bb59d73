// Every version of the pages with these names, oldest first. Given no names: of all pages, without their text.
MATCH (page:Page {skillset: $skillset})
WHERE page.name IS NOT NULL AND page.version IS NOT NULL AND ($names IS NULL OR page.name IN $names)
RETURN page.name AS name, page.version AS version, page.synced_at AS at,
       CASE WHEN $names IS NOT NULL THEN page.text END AS text, page.source AS source
ORDER BY at, name
