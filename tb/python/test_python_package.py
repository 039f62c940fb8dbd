"""The package as a whole: its stub, its examples and what it loads."""

import ast
import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import mxtc
import pytest

PACKAGE = Path(mxtc.__file__).parent


def declarations(stub):
    """Each name that a stub declares, with its signature in one spelling."""
    tree = ast.parse(stub)
    variables = {node.target.id: node for node in tree.body if isinstance(node, ast.AnnAssign)}
    aliases = {name: ast.unparse(node.value) for name, node in variables.items() if name.startswith("_")}

    def spell(node):
        text = ast.unparse(node)
        for name, meaning in reversed(aliases.items()):
            text = re.sub(rf"\b{name}\b", meaning, text)
        # nanobind says more about arrays than a type checker can use, and omits parameters that mypy requires.
        text = re.sub(r"Annotated\[(NDArray[^,]*), dict\(.*?\)\]", r"\1", text)
        return text.replace("NDArray[Any]", "NDArray").replace("PathLike[str]", "PathLike")

    found = {name: spell(node.annotation) for name, node in variables.items() if name not in aliases}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = spell(node)
        elif isinstance(node, ast.ClassDef):
            methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
            found[node.name] = sorted(map(spell, node.bases + methods))
    return found


def test_the_stub_matches_the_module():
    generator = pytest.importorskip("nanobind.stubgen").StubGen(mxtc._core)
    generator.put(mxtc._core)
    assert declarations((PACKAGE / "_core.pyi").read_text()) == declarations(generator.get())
    assert (PACKAGE / "py.typed").exists()


@pytest.mark.parametrize("module", ["mxtc", "mxtc._arithmetic", "mxtc._config", "mxtc._tensors"])
def test_examples(module):
    results = doctest.testmod(importlib.import_module(module))
    assert results.attempted > 0
    assert results.failed == 0


def test_it_loads_neither_torch_nor_systemc_and_exits_quietly():
    code = "import mxtc, sys; mxtc.gemm([[1.0]], [[1.0]]); print(*sys.modules, open('/proc/self/maps').read())"
    done = subprocess.run([sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True, check=True)
    assert "mxtc._core" in done.stdout.split()
    assert "torch" not in done.stdout.split()
    assert "libsystemc" not in done.stdout
    assert done.stderr == ""
