"""The test command of a Go module."""

from ledgergate.install.project.suites.suite import Place, Suite

MANIFEST = r"go\.mod"
RUNNERS = r"(?i)\bgo\)? test\b|gotestsum"


def find(place: Place) -> Suite | None:
    if not place.has("go.mod"):
        return None
    suite = Suite("go test ./...", place.path("go.mod"), program="go", shares_code=bool(place.upwards("go.work")))
    if not any(path.endswith(".go") for path in place.paths):
        return suite._replace(problem="there is no Go code yet")
    if not any(path.endswith("_test.go") for path in place.paths):
        return suite._replace(remark=f"{suite.source} has no test yet, so its check shows only that the code compiles.")
    return suite
