"""The process that downloads and links packages: `installer.py PREFIX CACHE CHANNEL SPEC...`.

It prints the number of packages, and then a line as each is done. As a process it can be stopped
at any moment, and needs no event loop of the caller's, which a notebook has in use.
"""

import asyncio
import os
import sys
import urllib.request
from collections.abc import Sequence
from pathlib import Path

import rattler
import rattler.exceptions
from rattler.install import InstallerReporter

_RETRIES = 2
_PATIENCE = 10  # seconds


class _Reporter(InstallerReporter):
    def on_transaction_start(self, total_operations: int) -> None:
        os.write(1, b"%d\n" % total_operations)

    def on_transaction_operation_complete(self, operation: int) -> None:
        os.write(1, b"\n")


def check_answering(channel: str) -> None:
    """Give up early behind a firewall that drops packets, where rattler would wait for minutes."""
    index = f"{rattler.Channel(channel).base_url}noarch/repodata.json"
    try:
        urllib.request.urlopen(urllib.request.Request(index, method="HEAD"), timeout=_PATIENCE)
    except OSError as error:
        # Any other failure is for rattler to judge, as it has its own certificates and proxies.
        if isinstance(getattr(error, "reason", error), TimeoutError):
            raise TimeoutError(f"no answer in {_PATIENCE} seconds") from None


async def install(prefix: Path, cache: Path, channel: str, specs: Sequence[str]) -> None:
    """Solve `specs` for this machine, and put the packages in `prefix`.

    What is there already stays as it is: results must not change, and workers may be using it.
    """
    installed = [rattler.PrefixRecord.from_path(p) for p in prefix.glob("conda-meta/*.json")]
    client = rattler.Client([rattler.networking.RetryMiddleware(_RETRIES)])
    records = await rattler.solve(
        [channel],
        [*specs, *(record.name.normalized for record in installed)],
        pinned_packages=installed,
        gateway=rattler.Gateway(cache / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache / "packages", client=client, reporter=_Reporter())


def main(prefix: str, cache: str, channel: str, *specs: str) -> int:
    """Install, or say on standard error why not. The status is 3 if no such packages fit."""
    try:
        check_answering(channel)
        asyncio.run(install(Path(prefix), Path(cache), channel, specs))
    except Exception as error:  # rattler's errors have no common base
        os.write(2, " ".join(str(error).split()).encode(errors="replace"))
        return 3 if isinstance(error, rattler.exceptions.SolverError) else 1
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # rattler's threads can crash an orderly exit
