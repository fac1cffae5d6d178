"""Write a set of files into a folder, all or none, replacing only what we wrote there before.

A manifest lists our files with their checksums. A file that is not listed, or has been edited
since, is the user's.
"""

import contextlib
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO

from pyhoma.errors import DataError
from pyhoma.files import locked, patiently, staging, uninterrupted

Files = Mapping[str, bytes]  # contents, by path within the folder

MANIFEST = ".pyhoma-files.json"
_ROOM_NEEDED = 5_000_000  # bytes; an ordinary report with its figures
_IN_USE = 32  # Windows' error for a file that is open, as a table often is in Excel


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Before long work: refuse a folder that is unwritable or full, or where `names` are taken."""
    with _writing_to(folder):
        with _passing_file(_nearest_folder(folder)) as probe:
            probe.write(bytes(_ROOM_NEEDED))
        try:
            _replaceable(folder, names := list(names))
        except (DataError, FileNotFoundError, PermissionError):
            with locked(folder):  # another run may have been halfway through its renames
                _replaceable(folder, names)


def write_folder(folder: Path, files: Files) -> None:
    """Put `files` in place of the folder's earlier results."""
    write_folders({folder: files})


def write_folders(folders: Mapping[Path, Files]) -> None:
    """Write folders that belong together: all of them or none."""
    uninterrupted(partial(_replace, {folder: dict(files) for folder, files in folders.items()}))


def _replace(folders: Mapping[Path, Files]) -> None:
    moves = {}
    with contextlib.ExitStack() as held:
        for folder in sorted(folders):  # so that two runs cannot wait for each other
            with _writing_to(folder):
                _make_folders(folder, held)
                stage = held.enter_context(staging(folder))
                moves[folder] = _stage(folder, folders[folder], stage, held)
        with contextlib.ExitStack() as undo:
            for folder in folders:
                with _writing_to(folder):
                    for source, target in moves[folder]:
                        _make_folders(target.parent, held)
                        patiently(partial(source.rename, target))
                        undo.callback(patiently, partial(target.rename, source))
            undo.pop_all()


def _stage(
    folder: Path, files: Files, stage: Path, tidy: contextlib.ExitStack
) -> list[tuple[Path, Path]]:
    """Write `files` into `stage`, and give the renames that remain.

    Old files go before the manifest changes, and new ones come after. So even if the renames stop
    halfway, two studies never mix, and the next run knows each file as ours.
    """
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = json.dumps({"version": 1, "files": checksums}, indent=1).encode()
    moves: list[tuple[Path, Path]] = []
    for name in _replaceable(folder, files):
        moves.append((folder / name, stage / f"old-{len(moves)}"))
        if Path(name).parent.name:
            tidy.callback(_remove_if_empty, (folder / name).parent)
    for name, content in {MANIFEST: manifest, **files}.items():
        draft = stage / f"new-{len(moves)}"
        draft.write_bytes(content)
        moves.append((draft, folder / name))
    return moves


def _make_folders(folder: Path, tidy: contextlib.ExitStack) -> None:
    for path in (*reversed(folder.parents), folder):
        if not path.exists():
            path.mkdir(exist_ok=True)
            tidy.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Choose another output folder, or mend this one."
        if getattr(error, "winerror", None) == _IN_USE:
            remedy = f"Close {error.filename}, which another program has open."
        raise DataError(
            f"Cannot write to {folder}: {error.strerror}. Nothing there has changed. {remedy}"
        ) from error


def _passing_file(folder: Path) -> IO[bytes]:
    if sys.platform == "win32":  # where tempfile takes a refusal for a name in use, and tries on
        flags = os.O_CREAT | os.O_WRONLY | os.O_BINARY | os.O_TEMPORARY
        return os.fdopen(os.open(folder / f"pyhoma-{os.urandom(8).hex()}.tmp", flags), "wb")
    return tempfile.TemporaryFile(dir=folder)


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


def _replaceable(folder: Path, names: Iterable[str]) -> list[str]:
    """Our earlier files, the manifest last. One of `names` that is the user's is an error."""
    listed = listed_files(folder)
    ours = [
        name
        for name, checksum in listed.items()
        if (folder / name).is_file()
        and hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum
    ]
    for name in (*names, *listed):
        if name not in ours and os.path.lexists(folder / name):
            raise DataError(
                f"{folder / name} is not as pyhoma wrote it, so it will not be replaced. "
                "Choose another output folder, or move that file."
            )
    return [*ours, MANIFEST] if (folder / MANIFEST).exists() else ours
