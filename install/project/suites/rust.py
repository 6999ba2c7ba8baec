"""The test command of a Rust project."""

import re

from ledgergate.install.project.suites.suite import Place, Suite

MANIFEST = r"Cargo\.toml"
RUNNERS = r"(?i)\bcargo\b"


def find(place: Place) -> Suite | None:
    if not place.has("Cargo.toml"):
        return None
    source = place.path("Cargo.toml")
    is_workspace = "workspace" in place.survey.toml(source)
    command = "cargo test --workspace" if is_workspace else "cargo test"
    suite = Suite(command, source, program="cargo", output=("target",), covers_below=is_workspace)
    code = [path for path in place.survey.paths if path.endswith(".rs") and path.startswith(place.folder)]
    if not any(re.search(r"#\[[\w:]*test\b|//[/!] ```", place.survey.peek(path)) for path in code):
        return suite._replace(problem="there is no test yet")
    return suite
