// Every token, without its hash.
MATCH (token:Token) WHERE token.holder IS NOT NULL
RETURN token {name: token.holder, .role, .created_at, .revoked_at} AS token ORDER BY token.name
