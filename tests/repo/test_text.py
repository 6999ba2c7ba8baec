import codecs

import pytest

from ledgergate.ledger import secrets
from ledgergate.repo import text
from ledgergate.repo.errors import LedgergateError
from samples import TOKEN

WORDS = "# Session\r\n- Review verdict: ship — café\r\n"
READ = {
    "utf-8": b"",
    "utf-8-sig": b"",
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
REFUSED = [("cp1252", 2, "0x97"), ("utf-16-le", 1, "NUL"), ("utf-16-be", 1, "NUL"), ("utf-32", 1, "UTF-32")]


@pytest.mark.parametrize(("encoding", "mark"), READ.items())
def test_a_file_is_read_and_an_edit_keeps_its_encoding_and_line_endings(encoding, mark):
    saved = mark + WORDS.encode(encoding)
    assert text.decode(saved) == WORDS.replace("\r", "")
    edited = text.edit(saved, lambda old: text.insert_lines(old, 0, "New\n"))
    assert edited == mark + f"New\r\n{WORDS}".encode(encoding)


@pytest.mark.parametrize(("encoding", "line", "cause"), REFUSED)
def test_another_encoding_is_refused_with_its_line_and_cause(encoding, line, cause):
    for use in (text.decode, lambda data: text.edit(data, str.upper)):
        with pytest.raises(LedgergateError, match=cause) as raised:
            use(WORDS.encode(encoding))
        assert (raised.value.line, raised.value.fix) == (line, "save it as UTF-8")
    assert "\n- Review verdict: ship" in text.lossy(WORDS.encode(encoding))


@pytest.mark.parametrize("before", [b"", b"\x89PNG\0", codecs.BOM_UTF16_LE + b"x"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_a_secret_is_found_in_any_file(before, encoding):
    assert any(map(secrets.find, text.readings(before + f"café {TOKEN} \n".encode(encoding))))
