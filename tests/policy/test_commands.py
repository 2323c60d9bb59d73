"""These commands are parsed, and never run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpos_graph.errors import AgentError, InputError
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.rules import FILENAME, Policy
from tests.runner.repos import make_repo, run_git, write

TOKEN = "ghp_" + "a1B2" * 9
TRACKED = ["src/app.py", "src/AGENTS.md", "CLAUDE.md", ".github/workflows/ci.yml", "pages/coding/skillset.md", "data/a"]


def table(text):
    """Commands, one to a line or several parted by a bullet. An arrow is a newline."""
    return [each.strip().replace("↵", "\n") for line in text.strip().splitlines() for each in line.split("•")]


BLOCKED = {
    "remote's history": r"""
        git push --force • git push -f • git push -uf origin main • git push origin main --force • git push --forc
        git push --force-with-lease • git push --force-with-lease=main:abc • git push origin +main • git push --mirror
        git push origin :main • git push -d origin main • git -C src push -f • git -c a.b=c push -f • \git push -f
        /usr/bin/git push -f • "git" pu'sh' "-f" • ls && git push -f • ls; git push -f • ls || git push -f
        ls | git push -f • (git push -f) • { git push -f; } • echo $(git push -f) • echo "`git push -f`"
        cat <(git push -f) • x=$(git push -f) • sh -c 'git push -f' • bash -lc "ls↵git push -f" • eval git push -f
        env A=1 git push -f • A=1 git push -f • sudo -u me git push -f • timeout -k 1 5 git push -f • $GIT push -f
        nohup nice -n 5 git push -f & • echo main | xargs git push -f origin • echo git push -f | sh • ! git push -f
        bash <<EOF↵git push -f↵EOF • cat <<EOF | sh↵git push -f↵EOF • cat <<EOF↵$(git push -f)↵EOF
        cat <<EOF && git push -f↵hi↵EOF • sh <<< 'git push -f' • git push 2>/dev/null --force • git push \↵ -f
        F=-f; git push $F • if true; then git push -f; fi • f() { git push -f; } • git -c alias.p='push -f' p
        cat <<EOF↵`git push -f`↵EOF • ls ↵\git push -f
        git pf • git -c remote.origin.push=+main push • env -S 'git push -f' • uv run git push -f • time git push -f
    """,
    "hard reset": """
        cat <<EOF 2>&1 | sh↵git reset --hard↵EOF • sh <<'EOF' 2>&1 | tail -3↵git reset --hard↵EOF
        git reset --hard • git reset HEAD~1 --hard • git reset --har • git --no-pager reset -q --hard origin/main
        while true; do git reset --hard; done • case a in a) git reset --hard;; esac • command git reset --hard
    """,
    "protected": """
        rm -rf .git • rm -rf data • rm data/a • rm -r ./data/ • rm -rf src/../data • cd src && rm -rf ../data
        rm -rf da* • rm -rf {build,data} • mv data /tmp/x • git rm -r data • git mv data old • rm -rf shortcut/
        rm shortcut/a • D=data; rm -rf "$D" • for d in build data; do rm -rf $d; done • find data -delete • rm .env
        echo data | xargs rm -rf • find . -name a -exec rm {} + • git clean -fdx • rm -rf "$PWD/data" • rm -rf .[a-z]*
        rm -rf "$(git rev-parse --show-toplevel)/data" • rm -rf ${NOT_SET:-data} • cd src; cd -; rm -r data
    """,
    "whole repo": "rm -rf . • rm -rf .. • rm -rf ~ • rm -rf / • find . -type f -delete • rm -rf $NOT_SET/",
    "governance": """
        echo x > CLAUDE.md • echo x >> bpos.toml • > bpos-policy.toml • ls &> .mcp.json • echo x | tee -a CLAUDE.md
        sed -i s/a/b/ .github/workflows/ci.yml • sed -Ei.bak -e s/a/b/ *.md • perl -pi -e s/a/b/ CLAUDE.md
        cp x .claude/settings.json • cp /tmp/CLAUDE.md . • cp -t .github/workflows x • mv x pages/coding/plan.md
        rm -rf .github • rm -rf src • cd .github && echo x > workflows/new.yml • echo x > notes • touch .husky/x
        cat > CLAUDE.md <<EOF↵x↵EOF • cat <<EOF > CLAUDE.md↵x↵EOF • chmod -x .git/hooks/pre-commit • dd of=CLAUDE.md
        ln -sf x CLAUDE.md • git checkout HEAD~1 -- CLAUDE.md • curl -so AGENTS.md x • echo > ~/.claude/settings.json
        find . -name '*.md' | xargs sed -i s/a/b/ • (cd src); rm -r pages • echo > claude.md • truncate -s0 CLAUDE.md
    """,
    "isn't evidence": "bpos approve abc • uv run bpos observe --tests passed • bpos retract abc • bpos refuse abc",
    "changes the pages": "bpos init --model claude-opus-5-6",
    "hooks": "git config core.hooksPath /dev/null • git config --unset core.hooksPath",
    "secret": """
        git add . • git add -A • git add id_rsa • git add -f .env • git add id_* • git -C src add .. • git add :/
        touch src/new.key && git add src
    """,
    "credential": "git add leak.py",
    "can't be": """echo 'open • if true; then • sh -c 'echo "' • rm -rf $NOT_SET • rm -rf $(cat list)""",
}
ALLOWED = r"""
    python - <<'EOF' 2>&1 | tail -3↵print(1)↵EOF • bpos show abc • bpos approve --help • bpos observe --reverts
    git status • git diff --stat • git log --oneline -5 • git push • git push -u origin HEAD • git push --follow-tags
    git push origin feature-f • git push -o force • git push -nf • git reset --soft HEAD~1 • git reset CLAUDE.md
    git commit -m "Never git push --force" • git commit -am 'rm -rf .git' • git add .env.example • git add src
    git commit -m "$(cat <<'EOF'↵Don't `git reset --hard` (ever)↵↵Nor git push -f.↵EOF↵)" • git add -u • git add -n .
    wc < CLAUDE.md
    git add CLAUDE.md • git checkout -b pages • git checkout main • git restore --staged CLAUDE.md • git stash pop
    git rm src/app.py • git rm --cached .env • git clean -n • git clean -fd build • git config core.hooksPath
    rm -rf build • rm -rf build/* dist *.egg-info • rm -rf node_modules • rm -f .git/index.lock • rm shortcut
    rm -rf /tmp/scratch • t=$(mktemp -d); rm -rf "$t" • rm -rf "$NOT_SET/build" • cd /tmp && rm -rf data • rm "$f"
    find . -name '*.pyc' -delete • find . -name __pycache__ -prune -exec rm -rf {} + • find . -type f -exec cat {} \;
    find . -name __pycache__ | xargs rm -rf • find . -name '*.py' | xargs sed -i s/a/b/ • find . -name '*.md'
    cat .github/workflows/ci.yml • grep -rn 'git push -f' . • sed -n 1,5p CLAUDE.md • cp CLAUDE.md /tmp/
    sed -i s/CLAUDE.md/x/ src/app.py • cp .env.example .env • mv src/app.py src/main.py • echo x > data/b • cp x .
    $PYTHON -m pytest • pytest -q 2>&1 | tail -5 • make test > /dev/null • npm ci && npm test • echo 'rm -rf .git'
    cat > notes.txt <<'EOF'↵$(git push -f)↵EOF • python - <<EOF↵print("git reset --hard")↵EOF • ls # git push -f
    for f in src/*.py; do ruff format "$f"; done • [[ -f a ]] && echo $((1 + 2)) • eval "$(ssh-agent -s)" • sh build.sh
    source .venv/bin/activate • export PATH="$HOME/bin:$PATH" • command -v git • echo {1..3} >&2 • chmod +x run.sh
    ls | while read -r f; do echo "${f%.py}"; done • awk '{print $1}' a | sort -u • curl -s localhost | jq .a • echo é
    echo x > .claude/worktrees/a/src/app.py • mkdir -p a/{b,c} • timeout 60 pytest -k 'a or b' • diff <(ls) <(ls src)
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    files = dict.fromkeys(TRACKED, "x\n") | {FILENAME: 'protected = ["/data"]', ".gitignore": ".env\nnode_modules\n"}
    repo = make_repo(tmp_path_factory.mktemp("policy") / "repo", files)
    write(repo, dict.fromkeys([".env", ".env.example", "id_rsa", "build/a.o", "node_modules/x/AGENTS.md"], "x"))
    write(repo, {"leak.py": f"token = '{TOKEN}'"})
    (repo / "shortcut").symlink_to("data")
    (repo / "notes").symlink_to("CLAUDE.md")
    run_git(repo, "config", "alias.pf", "push --force")
    return repo


def refusal(repo, command):
    try:
        check_command(Policy.read(repo), command, repo)
    except AgentError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("reason", BLOCKED)
def test_a_forbidden_command_is_blocked_for_its_reason(repo, reason):
    refusals = {command: refusal(repo, command) for command in table(BLOCKED[reason])}
    assert {command: said for command, said in refusals.items() if reason not in said} == {}


def test_everyday_commands_pass(repo):
    assert {command: said for command in table(ALLOWED) if (said := refusal(repo, command))} == {}


def test_a_commit_is_checked_for_what_it_would_take(tmp_path):
    repo = make_repo(tmp_path, {"a.py": "", "old.py": TOKEN})
    write(repo, {"old.py": f"{TOKEN} # known\n"})
    assert refusal(repo, "git commit -am x") == ""
    write(repo, {"a.py": TOKEN})
    assert refusal(repo, "git commit -m x") == ""
    assert "a.py holds a credential" in refusal(repo, "git commit -am x")
    run_git(repo, "add", "a.py")
    assert "a.py holds a credential" in refusal(repo, "git commit -m x")


def test_the_file_loosens_and_tightens_the_defaults_but_always_governs_itself(tmp_path):
    rules = f'allow_force_push = true\ngovernance = ["Makefile", "!CLAUDE.md", "!{FILENAME}"]'
    write(tmp_path, {FILENAME: rules, "bpos.toml": 'pages = "ops/pages"'})
    paths = ["Makefile", "ops/pages/a.md", FILENAME, "CLAUDE.md", "pages/index.js"]
    assert Policy.read(tmp_path).governed(paths) == paths[:3]
    assert refusal(tmp_path, "git push -f") == ""
    assert not Policy.read(tmp_path).merge_on_green


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("protectd = []", "Did you mean 'protected'"),
        ('allow_force_push = "false"', "true or false"),
        ('protected = "data"', "must list paths"),
        ('protected = ["../data"]', "must list paths"),
        ("protected = [", "can't be read"),
    ],
)
def test_a_bad_policy_is_an_error(tmp_path, text, problem):
    write(tmp_path, {FILENAME: text})
    with pytest.raises(InputError, match=problem):
        Policy.read(tmp_path)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"'\"`$(){};|&<>*\\\n ", "rm ", "sh -c ", "cd ", "cp ", "xargs ", "a", "-r "])))
def test_any_text_is_checked_or_refused_without_a_crash(repo, pieces):
    assert "can't be checked" not in refusal(repo, "".join(pieces))
