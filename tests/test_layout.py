import ast

from sandbox import LAYERS, PROJECT


def test_imports_point_down_the_layout():
    used = {
        (layer, node.module.split(".")[1])
        for layer in LAYERS
        for path in (PROJECT / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ledgergate.")
    }
    assert ("cli", "repo") in used
    assert [(user, other) for user, other in used if LAYERS.index(other) < LAYERS.index(user)] == []
