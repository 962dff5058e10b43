import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def distributions(pytestconfig, tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, pytestconfig.rootpath], check=True, timeout=600)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))
