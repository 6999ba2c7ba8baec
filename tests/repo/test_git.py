import pytest

from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import WITHOUT_DRIVER, Git


@pytest.mark.parametrize(
    "options",
    [(), ("--literal-pathspecs",), WITHOUT_DRIVER, ("-c", "core.quotePath"), ("-c", "a.b=-c x\ny"), ("-C", ".")],
)
def test_an_error_names_the_subcommand(box, options):
    git = Git(str(box.empty().root), box.env)
    command = (*options, "log", "-c", "no-such-revision")
    with pytest.raises(LedgergateError, match=r"^git log failed: "):
        git.run(*command)
    with pytest.raises(LedgergateError, match=r"^git log failed: "):
        list(git.stream(*command, separator=b"\n"))
