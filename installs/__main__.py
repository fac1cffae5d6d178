"""`python -m installs [CHECK ...]`: run the checks with this Python, as this user."""

import argparse
import getpass
import platform
import sys
import tempfile
import textwrap
from pathlib import Path

from installs.offline import offline
from installs.older_r import r42, r44
from installs.routes import conda, contents, git, make, sdist, wheel
from installs.versions import newest, oldest
from installs.workspace import CheckError, Workspace

_ALL = (contents, wheel, offline, sdist, git, make, conda, r42, r44, oldest, newest)
CHECKS = {check.__name__: check for check in _ALL}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m installs")
    parser.add_argument("checks", nargs="*", help=f"Default: all of {', '.join(CHECKS)}.")
    names = parser.parse_args().checks or list(CHECKS)
    if unknown := [name for name in names if name not in CHECKS]:
        parser.error(f"no such check: {', '.join(unknown)}")
    print(f"Python {platform.python_version()} on {platform.platform()}, as {getpass.getuser()}")
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        space = Workspace(Path(folder))
        for name in names:
            try:
                verdict, detail = "ok", CHECKS[name](space)
            except CheckError as error:
                verdict, detail, failed = "FAILED", str(error), True
            print(f"{name}: {verdict}\n{textwrap.indent(detail.strip(), '    ')}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
