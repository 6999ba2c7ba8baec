"""The test command of a Go module."""

from ledgergate.install.project.suites.suite import Place, Suite

MANIFEST = r"go\.mod"
RUNNERS = r"(?i)\bgo\)? test\b|gotestsum"


def find(place: Place) -> Suite | None:
    if not place.has("go.mod"):
        return None
    suite = Suite("go test ./...", place.path("go.mod"), program="go")
    if not any(path.endswith("_test.go") for path in place.paths):
        return suite._replace(problem="there is no test yet")
    return suite
