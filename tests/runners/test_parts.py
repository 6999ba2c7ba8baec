import pytest

from ledgergate.runners.reviewers import parts
from ledgergate.runners.reviewers.answer import CouldNotReview


def patch(path, lines, width=99):
    return f"diff --git a/{path} b/{path}\n@@ -0,0 +1 @@\n" + "".join(f"+{n:0{width}}\n" for n in range(lines))


def added(diff):
    return "".join(line[1:] for line in diff.split("\n") if line.startswith("+"))


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([(5, 99), (5, 99)], [["0", "1"]]),
        ([(1500, 99), (400, 99), (1500, 99)], [["0", "1"], ["2"]]),
        ([(5, 99), (4500, 99)], [["0"], ["1"], ["1"], ["1"]]),
        ([(1, 450_000)], [["0"], ["0"], ["0"]]),
    ],
)
def test_every_character_is_in_one_part(sizes, expected):
    patches = {str(number): patch(number, *size) for number, size in enumerate(sizes)}
    found = parts.split(patches)
    assert [part.files for part in found] == expected
    assert "".join(added(part.diff) for part in found) == "".join(map(added, patches.values()))
    assert all(part.diff.startswith("diff --git") and len(part.diff) < parts.PART_CHARACTERS + 200 for part in found)


def test_too_large_a_diff_names_its_largest_folders():
    patches = {f"web/dist/js/{n}.js": patch(n, 2000) for n in range(9)} | {"app.py": patch("app.py", 20)}
    with pytest.raises(CouldNotReview, match=r"The largest: web/dist/ \(1,818 kB\), app.py \(2 kB\)"):
        parts.split(patches)
