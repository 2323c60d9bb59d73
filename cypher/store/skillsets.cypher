// Every skillset's name.
MATCH (skillset:Skillset) WHERE skillset.name IS NOT NULL
RETURN skillset.name AS name ORDER BY name
