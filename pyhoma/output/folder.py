"""Write a set of files into a folder, all or none, replacing only what we wrote there before.

A manifest lists our files with their checksums. A file that is not listed, or has been edited
since, is the user's.
"""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pyhoma.errors import DataError

MANIFEST = ".pyhoma-files.json"
_ROOM_NEEDED = 5_000_000  # bytes; an ordinary report with its figures


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Before long work: refuse a folder that is unwritable or full, or where `names` are taken."""
    with _writing_to(folder):
        with tempfile.TemporaryFile(dir=_nearest_folder(folder)) as probe:
            probe.write(bytes(_ROOM_NEEDED))
        listed = listed_files(folder)
        _check_free(folder, [*names, *listed], _unchanged(folder, listed))


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put `files`, named by relative path, in place of the folder's earlier results."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files = {**files, MANIFEST: json.dumps({"version": 1, "files": checksums}, indent=1).encode()}
    with _writing_to(folder):
        earlier = _unchanged(folder, listed_files(folder))
        _check_free(folder, files, earlier)
        # On the folder's own disk, so that only renames remain once all is written.
        with tempfile.TemporaryDirectory(prefix=".pyhoma-", dir=_nearest_folder(folder)) as stage:
            moves = [(folder / name, Path(stage, f"old-{i}")) for i, name in enumerate(earlier)]
            for i, (name, content) in enumerate(files.items()):
                Path(stage, f"new-{i}").write_bytes(content)
                moves.append((Path(stage, f"new-{i}"), folder / name))
            _move_all(moves)
        for emptied in {(folder / name).parent for name in earlier}:
            with contextlib.suppress(OSError):
                emptied.rmdir()


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot write to {folder}: {error.strerror}. Nothing there has changed. "
            "Choose another output folder, or mend this one."
        ) from error


def _nearest_folder(folder: Path) -> Path:
    return next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))


def listed_files(folder: Path) -> dict[str, str]:
    """The files that we wrote into `folder`, each with its SHA-256."""
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes())["files"])
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, KeyError) as error:
        raise DataError(f"{folder / MANIFEST} is damaged. Choose another output folder.") from error
    # A folder may come from someone else, and its list must not reach outside it.
    return {
        name: checksum
        for name, checksum in listed.items()
        if (folder / name).resolve().is_relative_to(folder.resolve())
    }


def _unchanged(folder: Path, listed: Mapping[str, str]) -> list[str]:
    names = [
        name
        for name, checksum in listed.items()
        if (folder / name).is_file()
        and hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum
    ]
    return [*names, MANIFEST] if (folder / MANIFEST).exists() else names


def _check_free(folder: Path, names: Iterable[str], ours: list[str]) -> None:
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise DataError(
                f"{folder / name} is not as pyhoma wrote it, so it will not be replaced. "
                "Choose another output folder, or move that file."
            )


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with contextlib.ExitStack() as undo:
        for source, target in moves:
            for parent in reversed(target.parents):
                if not parent.exists():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
