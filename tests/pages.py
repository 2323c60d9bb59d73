def write_pages(folder, **front_matter):
    """Each keyword is a page, and its value the front matter, or a pair of that and the prose. Others are removed."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.md"):
        old.unlink()
    for name, page in front_matter.items():
        head, prose = page if isinstance(page, tuple) else (page, f"The prose of {name}.")
        (folder / f"{name}.md").write_text(f"---\n{head}\n---\n{prose}\n", encoding="utf-8")
    return folder
