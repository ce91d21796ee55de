import ast
from graphlib import TopologicalSorter

from samples import REPO


def imported(file):
    """Wherever it stands: in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_envkit_has_no_import_circle():
    files = {
        ".".join(file.relative_to(REPO).with_suffix("").parts).removesuffix(".__init__"): file
        for file in REPO.glob("envkit/**/*.py")
    }
    graph = {
        module: {name if name in files else name.rpartition(".")[0] for name in imported(file)}
        for module, file in files.items()
    }
    order = list(TopologicalSorter(graph).static_order())  # which raises, naming any circle
    assert order.index("envkit.adapters") < order.index("envkit.runs.reading")
