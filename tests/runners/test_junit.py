import os
import tracemalloc
from pathlib import Path

import pytest

from ledgergate.repo import limits
from ledgergate.runners.proof import junit
from ledgergate.runners.proof.junit import FAILED, PASSED, SKIPPED, BadResults

ONE = '<testsuite><testcase classname="a" name="x"/></testsuite>'
LAUGHS = '<!DOCTYPE t [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><testsuite><testcase name="&b;"/></testsuite>'
OUTSIDE = '<!DOCTYPE t [<!ENTITY a SYSTEM "secret.txt">]><testsuite><testcase name="x">&a;</testcase></testsuite>'


def read(tmp_path, content):
    with junit.outlet(str(tmp_path), "") as outlet:
        if content is not None:
            Path(outlet.variables[junit.VARIABLE]).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return {str(test): result for test, result in outlet.read().items()}


def test_each_result_in_suites_at_any_depth(tmp_path):
    xml = f"""<?xml version="1.0" encoding="UTF-8"?><testsuites><testcase name="bare"/><testsuite><testsuite>
        <testcase classname="a" name="x"><system-out>&lt;failure/&gt;</system-out><flakyFailure/></testcase>
        <testcase classname="a" name="x"><failure>No</failure></testcase>
        <testcase classname="a" name="both"><skipped/><error/></testcase>
        <testcase classname="a" name="größe[{tmp_path}/data]&#10;&lt;b&gt;"><skipped/></testcase>
        </testsuite></testsuite></testsuites>"""
    expected = {"bare": PASSED, "a::x": PASSED, "a::x #2": FAILED, "a::both": FAILED, "a::größe[data] <b>": SKIPPED}
    assert read(tmp_path, xml) == expected


def test_an_error_of_the_suite_itself_and_a_test_that_was_not_run(tmp_path):
    xml = '<testsuite><testcase name="x" status="notrun"/><error>No database</error></testsuite>'
    assert read(tmp_path, xml) == {"x": SKIPPED, "the suite itself": FAILED}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark(tmp_path, encoding):
    assert read(tmp_path, ONE.encode(encoding)) == {"a::x": PASSED}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, r"wrote no JUnit XML to \$LEDGERGATE_JUNIT"),
        ("", "cut short or damaged"),
        (f"\n\n{ONE[:-5]}", r"cut short or damaged, at \$LEDGERGATE_JUNIT:3"),
        (b"\xff\0\xfe", "cut short or damaged"),
        (LAUGHS, "declares an entity"),
        (OUTSIDE, "declares an entity"),
        ('<?xml version="1.0" encoding="none"?><a/>', "or an encoding"),
        ("<a>" * 1000, "nested over the limit"),
    ],
)
def test_bad_xml(tmp_path, content, why):
    with pytest.raises(BadResults, match=why):
        read(tmp_path, content)


def test_xml_over_the_limit_is_not_read(tmp_path):
    with junit.outlet(str(tmp_path), "") as outlet, pytest.raises(BadResults, match="over the limit of 50 MiB"):
        Path(path := outlet.variables[junit.VARIABLE]).write_text(ONE)
        os.truncate(path, limits.JUNIT_BYTES + 1)
        outlet.read()


def test_of_a_pattern_only_the_files_that_the_run_wrote_count(tmp_path):
    (folder := tmp_path / "out/deep").mkdir(parents=True)
    (folder / "stale.xml").write_text(ONE.replace('"x"', '"stale"'))
    with junit.outlet(str(tmp_path), "out/**/*.xml") as outlet:
        with pytest.raises(BadResults, match="wrote no JUnit XML to out/"):
            outlet.read()
        (folder / "new.xml").write_text(ONE)
        assert list(map(str, outlet.read())) == ["a::x"]


def test_the_output_in_a_file_is_not_held_in_memory(tmp_path):
    case = f'<testcase name="x"><system-out>{"a line of output" * 1000}</system-out></testcase>'
    xml = f"<testsuite>{case * 1000}</testsuite>".encode()
    read(tmp_path, ONE)  # The imports are not what is measured.
    tracemalloc.start()
    try:
        assert len(read(tmp_path, xml)) == 1000 and tracemalloc.get_traced_memory()[1] < len(xml) / 10
    finally:
        tracemalloc.stop()
