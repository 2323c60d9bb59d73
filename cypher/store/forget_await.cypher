// Search is indexed after a commit, so until this returns it could still find what was forgotten.
CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
