"""Small git repos, made with plain git rather than with the code under test."""

import subprocess


def run_git(folder, *args):
    command = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def make_repo(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    write(folder, files)
    run_git(folder, "init", "-q", "-b", "main")
    run_git(folder, "add", "-A")
    run_git(folder, "-c", "commit.gpgsign=false", "commit", "-qm", "Begin", "--allow-empty")
    return folder
