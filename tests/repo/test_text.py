import codecs

import pytest

from ledgergate.repo import text

WORDS = "- Review verdict: ship — café\n"
SAVED = {
    **{
        name: WORDS.encode(name)
        for name in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
    "utf-16-be with a mark": codecs.BOM_UTF16_BE + WORDS.encode("utf-16-be"),
    "utf-32-be with a mark": codecs.BOM_UTF32_BE + WORDS.encode("utf-32-be"),
    "cp1252, with a line added in utf-8": "- Review verdict: ship —".encode("cp1252") + " café\n".encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved_and_keeps_its_bytes(name):
    assert text.decode(SAVED[name]) == WORDS
    assert text.edit(SAVED[name], lambda old: old) == SAVED[name]
    assert text.decode(text.edit(SAVED[name], lambda old: old.replace("ship", "block"))) == WORDS.replace(
        "ship", "block"
    )
