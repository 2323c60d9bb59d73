// Give a holder a token, if their present one is in a state that $over lists. A call sent again finds its own hash.
MERGE (token:Token {holder: $holder})
SET token.lock = true REMOVE token.lock
WITH token, CASE WHEN token.role IS NULL THEN 'none' WHEN token.hash IS NULL THEN 'revoked' ELSE 'live' END AS state
WHERE state IN $over OR token.hash = $hash
SET token.hash = $hash, token.role = $role, token.created_at = datetime(), token.revoked_at = null
RETURN token.holder AS name
