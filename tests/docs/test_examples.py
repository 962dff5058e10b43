import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_page(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    return subprocess.run(
        [sys.executable, Path(__file__).with_name("examples.py"), page],
        cwd=folder,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=1800,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path):
    done = run_page(page, tmp_path)
    print(done.stdout)
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nfalse | cat\ntrue\n```", "CalledProcessError"),
        ("```python\nx = 0\n```\n```python\n1 / x\n```", "ZeroDivisionError"),
        ('```sh\necho 1\n```\n```text title="Output"\n2\n```', "not printed: 2"),
        ("```bash\nfalse\n```", "would escape"),
    ],
)
def test_a_wrong_example_fails(text, complaint, tmp_path):
    (tmp_path / "page.md").write_text(text)
    done = run_page(tmp_path / "page.md", tmp_path)
    assert done.returncode == 1
    assert complaint in done.stdout
