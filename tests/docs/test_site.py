import re
import subprocess
import sys
from importlib import import_module
from inspect import ismodule

import click

import graphtide
from graphtide.cli import main


# One test, so that parallel workers do not each build the site.
def test_the_site_is_whole_and_loads_nothing_from_other_hosts(pytestconfig, tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, timeout=900)

    for page in tmp_path.rglob("*.html"):
        loaded = r'<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)="(?:https?:)?//'
        assert not re.search(loaded, page.read_text("utf-8")), page

    commands = (tmp_path / "commands.html").read_text("utf-8")
    for name in main.list_commands(click.Context(main)):
        assert f'<h2 id="{name}">' in commands

    packages = [name for name in graphtide.__all__ if ismodule(getattr(graphtide, name))]
    pages = {"api": graphtide} | {f"api/{p}": import_module(f"graphtide.{p}") for p in packages}
    for page, module in pages.items():
        text = (tmp_path / f"{page}.html").read_text("utf-8")
        entries = set(re.findall(r'<h2 id="graphtide[\w.]*\.(\w+)"', text))
        assert entries == {name for name in module.__all__ if not ismodule(getattr(module, name))}
