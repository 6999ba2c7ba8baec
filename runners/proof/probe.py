"""The probe: a run on a copy whose code is spoiled. If the tests still pass, they load their code from elsewhere."""

import posixpath
import re
from collections.abc import Collection, Iterable

SPOILED = b")( spoiled for a probe )(\n"  # No language reads this.
_CODE = (
    r".*\.(?:pyx?|[cm]?[jt]sx?|vue|svelte|coffee|java|kt|scala|groovy|clj|go|rs|cc?|cpp|cxx|hp?p?|cs|fs|swift"
    r"|rb|php|pl|pm|lua|exs?|erl|hs|ml|dart|jl|r|zig|sh|bash)"
)
# A runner that stumbles on its own settings shows nothing of where the tests find their code.
_SETTINGS = r"\..*|.*[.-](?:config|conf|setup|workspace)\.\w+|(?:conftest|setup|noxfile|manage)\.py|build\.rs"


def targets(paths: Iterable[str], changed: Collection[str]) -> list[str]:
    """Return the files to spoil: the code that is like the `changed` code and near it, or with none such, all."""
    code = list(filter(is_code, paths))
    kinds = set(map(_kind, filter(is_code, changed)))
    return [path for path in code if _kind(path) in kinds] or code


def places(paths: Iterable[str]) -> list[str]:
    """Return where the files are, as patterns such as `src/*.py`."""
    return sorted({posixpath.join(folder, f"*{suffix}") for folder, suffix in map(_kind, paths)})


def _kind(path: str) -> tuple[str, str]:
    top, slash, _ = path.partition("/")
    return top if slash else "", posixpath.splitext(path)[1]


def is_code(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return bool(re.fullmatch(_CODE, name)) and not re.fullmatch(_SETTINGS, name)
