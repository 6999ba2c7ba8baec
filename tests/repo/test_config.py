import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.repo import config, yaml
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Folder


def load(box, content):
    box.write(config.NAME, content)
    return config.load(Folder(str(box.root)), ["review-stale"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values(box, encoding):
    text = "sessions_dir: notes\\work/\r\nprotected: 2.10\r\nwaivers: No\r\nrules: {review-stale: off}\r\n"
    expected = config.Config("notes/work", protected=("2.10",), waivers=False, rules={"review-stale": "off"})
    assert load(box, text.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("waiver: true", "did you mean 'waivers'"),
        ("rules: {review-stail: off}", "did you mean 'review-stale'"),
        ("rules: {review-stale: maybe}", "error, warning, off"),
        ("checkpoints: always", "marked, build, never"),
        ("waivers: 3", "true or false"),
        ("sessions_dir: ../out", "inside the repository"),
        ("plan_dirs: [.]", "inside the repository"),
        ("trailer: false", "given twice"),
        ("\tprotected: x", "not valid YAML"),
    ],
)
def test_errors_name_the_line(box, line, said):
    with pytest.raises(LedgergateError, match=f"^.ledgergate.yaml:2: .*{said}"):
        load(box, f"trailer: true\n{line}\n")


PIECES = [*"[]{}:,-?&*!|>'\"%@\n\t \\", "a", "a: ", "!!python/none", "&a ", "*a", "---", "%YAML 9", "\\U99999999", "<<"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_any_yaml_is_read_or_refused_with_a_line(text):
    try:
        assert isinstance(yaml.load(text)[0], str | list | dict | None)
    except LedgergateError as error:
        assert error.line >= 1
