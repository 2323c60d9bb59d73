// The node stays, so that a later start isn't taken for the first.
MATCH (token:Token {holder: $holder})
SET token.hash = null, token.revoked_at = coalesce(token.revoked_at, datetime())
RETURN token.holder AS name
