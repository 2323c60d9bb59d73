// One version of a skillset.
MATCH (procedure:Procedure {skillset: $skillset, version: $version}) RETURN procedure.definition AS definition
