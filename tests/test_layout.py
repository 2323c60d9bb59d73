"""The project's own shape: what imports what, what the root exports, and where the docs' links lead."""

import re

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED

PACKAGE = SHIPPED / "bpos_graph"
SHARED = ["errors", "wording", "paths", "sizes", "files", "progress", "settings"]
CORE = ["policy", "procedure", "learning", "graph", "memory", "aio"]
LAYERS = [*SHARED, *CORE, "runner", "sprints", "lessons", "bridges", "service", "doctor", "cli", "__init__"]
DOCS = sorted([*SHIPPED.glob("*.md"), *SHIPPED.glob("docs/*.md")])


def imported(file):
    """The layers that a file imports when it runs. Only the command may use the root's exports."""
    code = re.sub(r"^if TYPE_CHECKING:\n(?:    .*\n|\n)+", "", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    found = set(re.findall(r"^ *(?:from|import) bpos_graph\.(\w+)", code, re.MULTILINE))
    for names in re.findall(r"^ *from bpos_graph import (.+)", code, re.MULTILINE):
        found |= {name if name in LAYERS else "cli" for name in names.split(", ")}
    return found | ({"cli"} if re.search(r"^ *import bpos_graph\b(?!\.)", code, re.MULTILINE) else set())


def prose(file):
    return re.sub(r"^ *```.*?^ *```", "", file.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(file):
    headings = re.findall(r"^#+ (.+)", prose(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(file):
    return [link for link in re.findall(r'(?:\]\(|src=")([^\s)"]+)', prose(file)) if "://" not in link]


def test_a_package_imports_only_from_those_above_it():
    downward = set()
    for file in PACKAGE.rglob("*.py"):
        path = file.relative_to(PACKAGE)
        own = LAYERS.index(path.parts[0].removesuffix(".py"))
        downward |= {(path.as_posix(), layer) for layer in imported(file) if LAYERS.index(layer) > own}
    assert downward == set()


def test_the_root_exports_all_that_the_docs_call():
    text = "".join(file.read_text(encoding="utf-8") for file in DOCS)
    assert set(re.findall(r"\bbpos\.(\w+)[\w.]*\(", text)) <= set(bpos.__all__)
    assert "from bpos_graph." not in text
    assert [getattr(bpos, name).__name__.rpartition(".")[2] for name in bpos.__all__] == bpos.__all__


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for file in DOCS:
        for link in links(file):
            path, _, anchor = link.partition("#")
            target = file.parent / path if path else file
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{file.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page_of_the_manual():
    assert {f"docs/{file.name}" for file in SHIPPED.glob("docs/*.md")} <= set(links(SHIPPED / "README.md"))
