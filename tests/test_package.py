"""Promises about the package as a whole: what importing it does, and what it depends on."""

import ast
import importlib
import pkgutil
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import compare_ppl

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "compare_ppl"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imported_names(statements):
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def syntax_trees(folder):
    return {path: ast.parse(path.read_bytes()) for path in folder.rglob("*.py")}


def distribution_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def declared_requirements():
    extras = PROJECT["project"]["optional-dependencies"].values()
    return [*PROJECT["project"]["dependencies"], *(name for extra in extras for name in extra)]


def test_version_is_the_one_that_is_built():
    assert compare_ppl.__version__ == PROJECT["project"]["version"]


def test_every_exported_name_exists():
    packages = [
        importlib.import_module(f"compare_ppl.{module.name}")
        for module in pkgutil.iter_modules(compare_ppl.__path__)
        if module.ispkg
    ]
    for package in [compare_ppl, *packages]:
        assert [
            name for name in getattr(package, "__all__", ()) if not hasattr(package, name)
        ] == []


def test_help_loads_no_heavy_library():
    loaded = run_python(
        "import contextlib, io, sys\n"
        "from compare_ppl.cli import main\n"
        "with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):\n"
        "    main(['--help'])\n"
        "print(*sys.modules)"
    )
    assert {"jax", "pandas", "sklearn", "matplotlib", "torch"}.isdisjoint(loaded.split())


def test_importing_changes_no_global_state():
    run_python(
        "import csv, logging, os, jax, numpy, numpyro, compare_ppl\n"
        "def state():\n"
        "    flags = jax.config.jax_enable_x64, jax.config.jax_compilation_cache_dir\n"
        "    return (flags, os.environ.get('XLA_FLAGS'), list(logging.root.handlers),\n"
        "            numpy.geterr(), csv.field_size_limit())\n"
        "before = state()\n"
        "from compare_ppl import *\n"
        "import compare_ppl.cli, compare_ppl.files\n"
        "assert state() == before, (before, state())"
    )


def test_every_imported_library_is_declared():
    declared = set(map(distribution_name, declared_requirements()))
    providers = packages_distributions()
    imported = {
        name.split(".")[0]
        for tree in syntax_trees(SOURCE).values()
        for name in imported_names(ast.walk(tree))
    }
    undeclared = [
        name
        for name in sorted(imported - sys.stdlib_module_names - {"compare_ppl"})
        if declared.isdisjoint(map(distribution_name, providers.get(name, [name])))
    ]
    assert undeclared == []


def test_every_dependency_has_a_tested_version():
    pinned = set(map(distribution_name, PROJECT["tool"]["uv"]["constraint-dependencies"]))
    required = [*declared_requirements(), *PROJECT["dependency-groups"]["dev"]]
    assert set(map(distribution_name, required)) - pinned == set()
