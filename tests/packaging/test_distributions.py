import ast
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from graphtide import __version__

ROOT = Path(__file__).resolve().parents[2]


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_holds_the_whole_package_and_its_licence(distributions):
    names = set(contents(distributions[1]))
    metadata = {name for name in names if name.startswith(f"graphtide-{__version__}.dist-info/")}
    assert names - metadata == {
        path.relative_to(ROOT / "src").as_posix()
        for path in (ROOT / "src").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    templates = (ROOT / "src/graphtide/report/templates").iterdir()
    assert {
        "graphtide/py.typed",
        *(f"graphtide/report/templates/{t.name}" for t in templates),
    } <= names
    assert any(name.endswith("/LICENSE") for name in metadata)


def test_the_sdist_holds_the_manual_and_tests_and_no_caches(distributions):
    with tarfile.open(distributions[0]) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    wanted = {"LICENSE", "CITATION.cff", "CHANGELOG.md", "docs/api.md", "tests/conftest.py"}
    assert wanted <= names
    assert not [name for name in names if name.endswith((".pyc", ".nbc")) or "_cache/" in name]


def test_a_git_url_gives_the_same_wheel(distributions, tmp_path):
    # A scratch repository, so that work not yet committed is tested too.
    repository = tmp_path / "graphtide.git"
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation"]
    for command in (
        [*git, "init"],
        [*git, "add", "."],
        [*git, *author, "commit", "--quiet", "--message=All"],
        [*pip, "--no-cache-dir", f"--wheel-dir={tmp_path}", f"git+{repository.as_uri()}"],
    ):
        subprocess.run(command, cwd=ROOT, check=True, timeout=600)
    assert contents(next(tmp_path.glob("*.whl"))) == contents(distributions[1])


def test_the_citation_and_changelog_name_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == __version__
    assert (ROOT / "CHANGELOG.md").read_text("utf-8").split("\n## ")[1].startswith(__version__)


def imports(node, lazy=False):
    """Each top-level package that is imported, and whether that waits for a call."""
    match node:
        case ast.Import(names=names):
            yield from ((alias.name.partition(".")[0], lazy) for alias in names)
        case ast.ImportFrom(module=module):
            yield module.partition(".")[0], lazy
        case ast.FunctionDef() | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            lazy = True
    for child in ast.iter_child_nodes(node):
        yield from imports(child, lazy)


def test_every_import_is_declared_and_extras_load_late():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required, optional = (
        {canonicalize_name(Requirement(line).name) for line in lines}
        for lines in (project["dependencies"], project["optional-dependencies"]["cluster"])
    )
    providers = packages_distributions()
    for path in (ROOT / "src").rglob("*.py"):
        for package, lazy in imports(ast.parse(path.read_bytes())):
            if package != "graphtide" and package not in sys.stdlib_module_names:
                allowed = required | optional if lazy else required
                assert allowed & set(map(canonicalize_name, providers[package])), (path, package)
