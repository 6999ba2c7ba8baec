"""The test command of a Node project."""

import re
import shlex

from ledgergate.install.project.suites.suite import Place, Suite, why_it_proves_nothing
from ledgergate.install.project.survey import table

MANIFEST = r"package\.json"
RUNNERS = r"\b(?:npm|npx|pnpm|yarn|bun|node|jest|vitest|mocha)\b"
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "pnpm-workspace.yaml": "pnpm",
}
_EXECUTE = {"npm": "npx --no --", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
_INSTALLED = ("node_modules", ".pnp.cjs")
_WRITTEN = {"coverage": r"\b(?:nyc|c8)\b|--coverage", ".nyc_output": r"\bnyc\b"}
_SCRIPTS = ("test", "test:ci", "test:run", "test:once", "test:unit", "tests")
_WATCH_FLAG = r" --watch(?:All|-all)?(?:[= ]true)?(?![\w=-]| false)|(?<=mocha)( .*)? -w\b"
_NEVER_ENDS = r"\b(?:nodemon|vitest (?:watch|dev)|cypress open)\b| --ui\b"
# These watch unless they are told not to.
_TOLD_BY_CI = r"\b(?:vitest(?! run| .*--run)|(?:react-scripts|craco|react-app-rewired) test)\b"
_TOLD_BY_FLAG = {r"\bng test\b(?!.*watch)": "--watch=false", r"\bkarma start\b(?!.*single-?[Rr]un)": "--single-run"}
_NEEDS_FILES = r"\b(?:jest|vitest|mocha|ava|tape?|jasmine|uvu|(?:react-scripts|bun) test)\b|\bnode .*--test\b"
_TEST_FILE = r"(?i)(?:^|[/._-])(?:tests?|specs?)(?:[/._-].*)?\.(?:[cm]?[jt]sx?|coffee)$"
_RUNS_MEMBERS = r"--workspaces|\s-ws\b|\s-r\b|--recursive|--filter|\bworkspaces\b|\b(?:turbo|lerna|nx|jest|vitest)\b"


def find(place: Place) -> Suite | None:
    source = place.path("package.json")
    if not place.has("package.json"):
        return None
    package, manager = place.survey.json(source), _manager(place)
    scripts = {name: text for name, text in table(package, "scripts").items() if isinstance(text, str)}
    tried = [_of_script(place, manager, scripts, name) for name in _SCRIPTS if name in scripts]
    if not tried and manager == "bun" and any(re.search(_TEST_FILE, path) for path in place.paths):
        tried = [Suite("bun test", source)]
    is_plain = [suite for suite in tried if not suite.problem and not suite.remark]
    if not (usable := is_plain or [suite for suite in tried if not suite.problem]):
        return tried[0] if tried else Suite("npm test", source, "it has no `test` script")
    needs_packages = table(package, "devDependencies") or table(package, "dependencies")
    installed = (path.replace("package.json", name) for path in place.upwards("package.json") for name in _INSTALLED)
    lacks_packages = needs_packages and not any(map(place.survey.is_on_disk, installed))
    return usable[0]._replace(
        program=manager,
        output=(*(["node_modules"] if needs_packages else []), *usable[0].output),
        remark=f"Run `{manager} install` before `finish`." if lacks_packages else usable[0].remark,
    )


def _manager(place: Place) -> str:
    for path in place.upwards("package.json"):
        if (name := str(place.survey.json(path).get("packageManager")).partition("@")[0]) in _EXECUTE:
            return name
    locks = [(path.count("/"), name) for lock, name in _LOCKS.items() for path in place.upwards(lock)]
    return max(locks, key=lambda found: found[0])[1] if locks else "npm"


def _is_workspace(place: Place, manifest: str) -> bool:
    listing = manifest.removesuffix("package.json") + "pnpm-workspace.yaml"
    return "workspaces" in place.survey.json(manifest) or place.survey.has(listing)


def _of_script(place: Place, manager: str, scripts: dict[str, str], name: str) -> Suite:
    source, script = place.path("package.json"), _spelled_out(scripts, name)
    # `bun test` is bun's own runner, and not the script.
    command = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {shlex.quote(name)}"
    suite = Suite(command, source, covers_below=_is_workspace(place, source) and bool(re.search(_RUNS_MEMBERS, script)))
    suite = suite._replace(output=tuple(folder for folder, sign in _WRITTEN.items() if re.search(sign, script)))
    if problem := why_it_proves_nothing(script):
        return suite._replace(problem=f"its `{name}` script {problem}")
    files = place.survey.paths if suite.covers_below else place.paths
    is_alone = not re.search(r"[;&|]", script)
    if re.search(_NEEDS_FILES, script) and not any(re.search(_TEST_FILE, path) for path in files):
        return suite._replace(problem="there is no test file yet")
    once = re.sub(_WATCH_FLAG, r"\1", script)
    if re.search(_NEVER_ENDS, script) or (once != script and not (is_alone and re.match(r"[\w-]+(?: |$)", script))):
        return suite._replace(problem=f"its `{name}` script watches, and never ends")
    if once != script:
        command = once if once.startswith(("node ", "bun ")) else f"{_EXECUTE[manager]} {once}"
        suite = suite._replace(remark=f"Its `{name}` script watches, so the check runs the same without that.")
    for pattern, flag in _TOLD_BY_FLAG.items():
        if re.search(pattern, once):
            command += f" -- {flag}" if command.startswith("npm ") else f" {flag}"
    return suite._replace(command=f"CI=true {command}" if re.search(_TOLD_BY_CI, once) else command)


def _spelled_out(scripts: dict[str, str], name: str) -> str:
    """With the other scripts that it calls in their places."""
    others = {other: text for other, text in scripts.items() if other != name}
    call = r"\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)? ([\w:.-]+)(?: --(?= ))?"
    return re.sub(call, lambda found: _spelled_out(others, found[1]) if found[1] in others else found[0], scripts[name])
