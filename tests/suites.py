"""A small project with a suite that pytest runs, and a reviewer that rules on every question."""

CODE = "def total(count):\n    return count * 10\n\n\ndef tax(sum):\n    return sum // 5\n"
TESTS = """from shop import price


def test_total():
    assert price.total(2) == 20


def test_tax():
    assert price.tax(10) == 2
"""
PRICE, TEST_PRICE = "src/shop/price.py", "tests/test_price.py"
# Without plugins it starts in half the time. Each run leaves a line in $RUNS.
PYTEST = (
    'echo run >> "$RUNS"; PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -p no:cacheprovider'
    ' --junitxml="$LEDGERGATE_JUNIT"'
)
# It rules what ../ruling says, by default `met`, and keeps each request.
JUDGE = """import json, os, sys

request = json.load(sys.stdin)
print(json.dumps(request), file=open("../requests", "a"))
ruling = open("../ruling").read().strip() if os.path.exists("../ruling") else "met"
rulings = [{"id": one["id"], "ruling": ruling, "because": "The diff shows it."} for one in request["questions"]]
print(json.dumps({"verdict": "ship", "summary": "Read it.", "findings": [], "rulings": rulings}))
"""
RULING_REVIEWER = "reviewers:\n  - {command: python -S review.py, model: vendor/beta-1}\n"
FINISH = "ledgergate finish --lesson 'Round half to even'"
MEND = f"sed -i 's/count \\* 10/max(count, 0) * 10/' {PRICE}"
RAISE = f"sed -i 's/count \\* 10/count * 11/' {PRICE}"
PROVE = f"printf '\\ndef test_refund():\\n    assert price.total(-1) == 0\\n' >> {TEST_PRICE}"
IDLE_TEST = f"printf '\\ndef test_three():\\n    assert price.total(3) == 30\\n' >> {TEST_PRICE}"


def config(run=PYTEST, more=""):
    return f"checks:\n  tests:\n    run: |\n      {run}\n    tests: [tests/]\n{more}{RULING_REVIEWER}"


def shop(repo, run=PYTEST, more="", **files):
    """Land the project. Python finds its code only through a variable, as it would through an editable install."""
    repo.env |= {"RUNS": str(repo.root.parent / "runs"), "PYTHONPATH": str(repo.root / "src")}
    repo.env["TMPDIR"] = str(repo.root.parent / "temp")
    repo.env.pop("PYTHONDONTWRITEBYTECODE", None)
    repo.run('mkdir -p "$TMPDIR"; : > "$RUNS"')
    own = {PRICE: CODE, "src/shop/__init__.py": "", TEST_PRICE: TESTS, ".gitignore": "__pycache__\n.venv\nlocal/\n"}
    repo.adopt({**own, "review.py": JUDGE, ".ledgergate.yaml": config(run, more), **files})
    return repo


def runs(repo):
    """How often the suite has run since this was last asked."""
    return int(repo.out('wc -l < "$RUNS"; : > "$RUNS"'))


def reported(repo):
    repo.run("git add -A && git commit -qm Work --no-verify --allow-empty")
    return repo.run("ledgergate report --format json").json["sessions"][0]


def top_of_report(repo):
    return repo.run("ledgergate report").out.partition("### Needs a person")[2].partition("\n### ")[0]
