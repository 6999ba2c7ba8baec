"""The words that typed results are made of, by the part that each plays."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Results.
PASS_VERBS = words("passed passes succeeded succeeds successfully works worked")
# These may also describe a thing, as in "a clean checkout".
PASS_ADJECTIVES = words("pass passing ok okay green clean success successful succeed good fine working work yes true")
DONE = words("done complete completed verified approved cleared confirmed validated")
FAIL_VERBS = words("failed fail fails failing errored erroring unsuccessful red broken broke breaks regressed nok")
CRASHES = words(
    "crashed crashes crashing hung hangs aborted panicked panics segfault segfaults segfaulted killed interrupted"
    " timed-out stuck cancelled canceled"
)
FAIL_NOUNS = words(
    "failure failures error errors regression regressions crash panic timeout timeouts exception exceptions traceback"
    " blocker blockers p0 p0s p1 p1s must-fix showstopper mismatch mismatches"
)
FINDINGS = words(
    "finding findings issue issues problem problems bug bugs vulnerability vulnerabilities vulns offense offenses"
    " violation violations leak leaks cve cves secrets defect defects concerns"
)
SERIOUS = words("critical high high-severity major serious severe blocking")
MINOR = words("nit nits minor low optional non-blocking cosmetic follow-up follow-ups p2 p2s p3 p3s suggestions")
MENDED = words("fixed fixes resolved addressed mended corrected repaired patched gone closed cleared dismissed")
NOT_RUN = words("n/a na unavailable untested unverified unchecked tbd todo not-run")
# These may also be said of the product, as in "blank rows are skipped".
LEFT_OUT = words(
    "skipped skip skips pending off none disabled blocked deferred postponed waived omitted ignored running planned"
    " deselected filtered xfailed xfail xfails"
)
# Negated, the first say that a check was left out and the second that something is wrong.
CHECKING = DONE | words(
    "run ran rerun tested test checked check verify execute executed performed attempted tried started needed required"
    " applicable apply available configured used relevant necessary enabled installed written added reviewed scanned"
)
FUNCTIONING = words("open load start compile compiles build render finish match respond launch boot")

# What is said of a result.
NEGATIONS = words("not no never none nothing without neither nor")
NUMBERS = {word: str(n) for n, word in enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven"])}
NUMBERS |= {"eight": "8", "nine": "9", "ten": "10"}
MODALS = words("should would will may might could must ought shall to need needs expect hope")
PARTS = words("most some half few rest otherwise others remaining majority sometimes usually")
HEDGES = words(
    "probably likely presumably maybe perhaps hopefully mostly almost nearly partly partial partially largely"
    " think believe assume assumed presumed guess seems seem seemed supposedly apparently allegedly reportedly"
    " unsure unclear unknown inconclusive unconfirmed tentative tentatively provisional provisionally intermittently"
    " stale outdated ?"
)
HEDGING_ADJECTIVES = words("partial unknown unconfirmed tentative provisional stale outdated")
CONDITIONS = words("if unless once until provided providing assuming conditional conditionally contingent awaiting")
EARLIER = words("previously earlier initially originally formerly yesterday")
LATER = words("now then after afterwards rerun retry retried finally second here")
STILL = words("still already too also pre-existing preexisting remain remains remaining open unresolved")
# A failure of the product may be what was asked for.
ON_PURPOSE = words(
    "expected intended intentionally designed correctly properly gracefully cleanly helpful friendly clear invalid"
    " malformed bad wrong unknown expired unauthorized unauthenticated oversized validation"
)
# What follows these is a topic, as in "covers timeouts". What follows the others has happened.
DESCRIBING = words(
    "cover covers covered covering include includes including incl handle handles handled handling for about on"
    " checked checks tested verified exercise exercises exercised added adds simulated simulates catches retries"
)
SPECIFYING = words("checks verifies asserts ensures proves covers expects")
REPORTING = words("got gets saw found threw throws hit with has had gave reported reports shows showed")

# What a result is said of.
TESTS = words("test tests spec specs example examples suite suites case cases assertion assertions runs checks total")
CHECKS = TESTS | words(
    "check run build gate ci job jobs pipeline lint linter typecheck scan audit review verification testing unit"
    " integration e2e smoke ui dap security browser desktop pytest unittest jest vitest mocha rspec cargo go npm tox"
    " mypy ruff eslint tsc playwright cypress maven mvn gradle dotnet make everything all"
)
AUXILIARIES = words("is are was were be been being has have had do does did can")
FILLERS = AUXILIARIES | words("i we it they them this that these those the a an all both each every yet just so")
LINKS = words(
    "in on at for with without to of by from as due since when while before after during under over via against"
    " across again here there out or and only today twice overall per anymore first left found detected raised"
)
# No thing is named by these, so a result word before one of them is no adjective.
GRAMMAR = FILLERS | LINKS | NEGATIONS | HEDGES | CONDITIONS | EARLIER | LATER | STILL | MENDED
