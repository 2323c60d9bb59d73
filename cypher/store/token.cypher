// Who holds the token with this hash. A revoked token has no hash.
MATCH (token:Token {hash: $hash}) RETURN token.holder AS name, token.role AS role
