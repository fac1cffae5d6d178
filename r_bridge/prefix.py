"""The private install: a conda-forge prefix under the user's cache folder."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

from r_bridge import requirements
from r_bridge.child import Child
from r_bridge.errors import RNotFoundError
from r_bridge.launch import Runtime, conda_python
from r_bridge.requirements import CHANNEL, R_SERIES, conda_name, private_specs

# Takes a label and a number of steps, and gives a function to call with the steps just done.
Track = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], None]]]

_INSTALLER = Path(__file__).with_name("installer.py")
_UNSOLVABLE = 3  # its exit status
_NETWORK = (
    "behind a proxy, set HTTPS_PROXY; if your network has its own certificate authority, name its "
    "file in REQUESTS_CA_BUNDLE on Linux, and elsewhere add it to the system's certificate store; "
    "for a mirror of conda-forge, put its URL in PYHOMA_CHANNEL"
)


def cache_folder() -> Path:
    """`PYHOMA_CACHE`, or else the user's cache folder."""
    folder = os.environ.get("PYHOMA_CACHE") or platformdirs.user_cache_dir("pyhoma", False)
    return Path(folder).expanduser().resolve()


class Prefix:
    """The private install. Its receipt marks the folder as ours, and is empty until the end."""

    def __init__(self, channel: str | None = None) -> None:
        self.channel = channel or os.environ.get("PYHOMA_CHANNEL") or CHANNEL
        self.cache = cache_folder()
        self.folder = self.cache / f"r-{R_SERIES}"
        self.downloads = self.cache / "downloads"
        self.runtime = Runtime("private install", conda_python(self.folder), self.folder / "lib/R")
        self._receipt = self.cache / f"{self.folder.name}.receipt"
        self._additions = self.cache / f"{self.folder.name}.additions"  # kept through a rebuild
        # A prefix holds its own path in many files, so one that was moved must be built again.
        self._specs, self._wheels = private_specs()
        self._contents = os.fsencode("\n".join([str(self.folder), *self._specs, *self._wheels]))

    @property
    def complete(self) -> bool:
        """Whether it was finished, in this place, with today's list of packages."""
        try:
            return self._receipt.read_bytes() == self._contents and self.runtime.python.exists()
        except OSError:
            return False

    def damaged(self) -> bool:
        """Whether a file of any package has gone, or has changed in size."""
        try:
            sizes = {
                self.folder / file["_path"]: file["size_in_bytes"]
                for record in self.folder.glob("conda-meta/*.json")
                for file in json.loads(record.read_bytes())["paths_data"]["paths"]
                if file["path_type"] == "hardlink" and not file["_path"].endswith(".pyc")
            }
            launcher = self.runtime.r_home / "bin/R"  # which we have edited
            if sizes.pop(launcher, None) and not launcher.stat().st_size:
                return True
            return not sizes or any(path.stat().st_size != size for path, size in sizes.items())
        except (OSError, ValueError, KeyError):
            return True

    @property
    def additions(self) -> list[str]:
        """The R packages that the user has added."""
        return self._additions.read_text().split() if self._additions.exists() else []

    def spelling(self, package: str) -> str:
        """An installed package's name in R's letter case, which conda-forge's names lose."""
        names = {path.name.lower(): path.name for path in self.runtime.r_home.glob("library/*")}
        return names.get(package.lower(), package)

    def add(self, packages: Sequence[str], track: Track) -> None:
        """Add R packages to a complete install. Hold the lock to call this."""
        self._run_installer(", ".join(packages), [conda_name(p) for p in packages], track)
        names = dict.fromkeys([*self.additions, *map(self.spelling, packages)])
        self._additions.write_text("\n".join(names))

    def build(self, track: Track) -> None:
        """Install afresh, over whatever an earlier attempt left. Hold the lock to call this."""
        if self.folder.exists() and not self._receipt.exists():
            raise RNotFoundError(
                f"{self.folder} is in the way, and `pyhoma setup` did not make it. Move it, or set "
                "PYHOMA_CACHE to another folder."
            )
        self._receipt.write_bytes(b"")
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self._run_installer("R", [*self._specs, *map(conda_name, self.additions)], track)
        if self._wheels:
            self._run_pip()
        if not requirements.WINDOWS:
            self._quote_launcher()
        self._receipt.write_bytes(self._contents)

    def _run_installer(self, what: str, specs: Sequence[str], track: Track) -> None:
        paths = map(str, (_INSTALLER, self.folder, self.downloads))
        command = [sys.executable, "-P", *paths, self.channel, *specs]
        with contextlib.closing(Child(command, os.environ)) as installer:
            if total := installer.stdout.readline():
                with track(f"Installing {what}", int(total)) as advance:
                    for _ in installer.stdout:
                        advance(1)
            status, log = installer.wait()
        if status == _UNSOLVABLE:
            raise _failure(
                f"{self.channel} has no build of {what} for R {R_SERIES} on this system. Check the "
                f"spelling, or use your own R (see docs/r.md). The cause: {log}"
            )
        if status:
            raise _failure(
                f"{what} could not be installed from {self.channel}. Check the network "
                f"({_NETWORK}) and that {self.cache} has 2 GB free (or set PYHOMA_CACHE), then "
                f"run `pyhoma setup` again. The cause: {log or f'exit status {status}'}"
            )

    def _run_pip(self) -> None:
        """pip keeps the user's index and certificates, but installs nowhere else than here."""
        options = ["--quiet", "--no-input", "--no-user", "--only-binary", ":all:"]
        command = [str(self.runtime.python), "-m", "pip", "install", *options, *self._wheels]
        variables = self.runtime.environment() | {"PIP_REQUIRE_VIRTUALENV": "0"}
        for elsewhere in ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"):
            variables.pop(elsewhere, None)
        with contextlib.closing(Child(command, variables)) as pip:
            pip.stdout.read()
            status, log = pip.wait()
        if status:
            raise _failure(
                "rpy2 could not be installed from PyPI. Check the network (for a mirror, set "
                f"PIP_INDEX_URL), then run `pyhoma setup` again. The cause: {log or status}"
            )

    def _quote_launcher(self) -> None:
        """R's launcher is a shell script that holds the prefix unquoted, so a space breaks it."""
        launcher = self.runtime.r_home / "bin/R"
        path = os.fsencode(self.folder)
        shebang, script = launcher.read_bytes().split(b"\n", 1)
        # $SED is used unquoted too; the prefix's own is first on the PATH.
        script = script.replace(path + b"/bin/sed", b"sed").replace(path, b"${prefix}")
        assignment = os.fsencode(f"prefix={shlex.quote(str(self.folder))}")
        launcher.write_bytes(b"\n".join([shebang, assignment, script]))


def _failure(message: str) -> RNotFoundError:
    """Without the password or token that a mirror's URL may hold."""
    return RNotFoundError(re.sub(r"(?<=://)[^/\s]*@|(?<=/t/)[^/\s]+/", "", message))
