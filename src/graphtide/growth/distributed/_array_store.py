"""Arrays by name in a scratch folder, which every worker can reach."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from threading import Lock
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from graphtide.core.files import naming_failure

Arrays = Mapping[str, NDArray[Any]]

_PARSING = Lock()
"""NumPy parses a file's header with ``ast``, which some releases of Python 3.11 and 3.12 get wrong
in two threads at once."""


@dataclass(frozen=True, eq=False)
class ArrayStore(Arrays):
    """An array is mapped from its file, so it takes memory only while it is used."""

    folder: Path

    def __truediv__(self, name: object) -> "ArrayStore":
        return ArrayStore(self.folder / str(name))

    def __getitem__(self, name: str) -> NDArray[Any]:
        # Copy-on-write, since a kernel would be compiled again for arrays that are read-only.
        with _PARSING:
            return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="c"))

    def __contains__(self, name: object) -> bool:
        return (self.folder / f"{name}.npy").exists()

    def __iter__(self) -> Iterator[str]:
        return (path.stem for path in self.folder.glob("*.npy"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def put(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            with self.writing(f"{name}.npy") as file:
                # Through a wrapper, numpy writes in pieces and lets a full disk's error through.
                np.save(SimpleNamespace(write=file.write), array)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """A file that appears whole, since its worker may be killed and its task run again."""
        with naming_failure(self.folder):
            # Never its parents: a task that outlives the fit must not bring the scratch back.
            self.folder.mkdir(exist_ok=True)
            draft = self.folder / token_hex(8)
            with draft.open("wb") as file:
                yield file
            draft.replace(self.folder / name)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
