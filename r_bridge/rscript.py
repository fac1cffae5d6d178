"""Plain R scripts, run by the same R as the workers but without rpy2."""

import contextlib
from pathlib import Path

from r_bridge.child import Child, StrPath
from r_bridge.errors import RError
from r_bridge.runtime import find_r


def run_script(script: StrPath, *arguments: StrPath, cwd: StrPath | None = None) -> str:
    """Run `script` under Rscript, in the folder `cwd`, and return what it printed."""
    runtime = find_r()
    path = Path(cwd or "", script).absolute()
    command = [runtime.rscript, "--vanilla", path, *arguments]
    with contextlib.closing(Child(command, runtime.environment(), cwd)) as child:
        child.stdin.close()
        printed = child.stdout.read().decode(errors="replace")
        status, log = child.wait()
    if status:
        raise RError(f"{path.name} failed with status {status}:\n{log or printed[-2000:]}")
    return printed
