"""Write jars.txt for a release of Neo4j, as Maven resolves it: `python services/neo4j/pin.py 2026.08.1`."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>bpos</groupId><artifactId>pins</artifactId><version>0</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
</dependency></dependencies></project>"""


def pins(version: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version=version))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "dependency:list", *options], cwd=folder, check=True)
        return [pin(line) for line in sorted(Path(folder, "list").read_text().splitlines()) if ":jar:" in line]


def pin(line: str) -> str:
    group, name, _, *classifier, version, _, path = line.split(" -- ")[0].strip().split(":")
    jar = Path(path).read_bytes()
    return f"{hashlib.sha256(jar).hexdigest()} {len(jar)} {':'.join([group, name, version, *classifier])}\n"


if __name__ == "__main__":
    Path(__file__).with_name("jars.txt").write_text("".join(pins(sys.argv[1])))
