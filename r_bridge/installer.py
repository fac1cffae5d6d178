"""The process that downloads and links packages: `installer.py PREFIX CACHE CHANNEL SPEC...`.

It prints the number of packages, and then a line as each is done. As a process it can be stopped
at any moment, and needs no event loop of the caller's, which a notebook has in use.
"""

import asyncio
import os
import ssl
import sys
import tempfile
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path

import rattler
import rattler.exceptions
from rattler.install import InstallerReporter

_RETRIES = 2
_PATIENCE = 10  # seconds
# Where requests, curl, conda and pip are told of a network's own certificate authority.
_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "CONDA_SSL_VERIFY", "PIP_CERT")


class _Reporter(InstallerReporter):
    def on_transaction_start(self, total_operations: int) -> None:
        os.write(1, b"%d\n" % total_operations)

    def on_transaction_operation_complete(self, operation: int) -> None:
        os.write(1, b"\n")


def trust_named_authorities() -> None:
    """Add them to the system's own in SSL_CERT_FILE, the one variable that rattler reads."""
    if named := [Path(os.environ[name]) for name in _BUNDLES if os.environ.get(name)]:
        named.append(Path(ssl.get_default_verify_paths().cafile or os.devnull))
        files = [file for path in named for file in (path, *path.glob("*")) if file.is_file()]
        with tempfile.NamedTemporaryFile(delete=False) as bundle:  # our TMPDIR is removed whole
            bundle.write(b"\n".join(file.read_bytes() for file in dict.fromkeys(files)))
        os.environ["SSL_CERT_FILE"] = bundle.name


def first_answer(channel: str) -> str:
    """What is wrong with the channel's certificate, which rattler's errors leave out.

    It gives up early behind a firewall that drops packets, where rattler would wait for minutes.
    Any other failure is for rattler to judge, as it has its own certificates and proxies.
    """
    index = f"{rattler.Channel(channel).base_url}noarch/repodata.json"
    try:
        urllib.request.urlopen(urllib.request.Request(index, method="HEAD"), timeout=_PATIENCE)
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        if isinstance(reason, TimeoutError):
            raise TimeoutError(f"no answer in {_PATIENCE} seconds") from None
        if isinstance(reason, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({reason.verify_message})."
    return ""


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
    doubt = ""
    try:
        trust_named_authorities()
        doubt = first_answer(channel)
        asyncio.run(install(Path(prefix), Path(cache), channel, specs))
    except Exception as error:  # rattler's errors have no common base
        os.write(2, " ".join(f"{doubt} {error}".split()).encode(errors="replace"))
        return 3 if isinstance(error, rattler.exceptions.SolverError) else 1
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # rattler's threads can crash an orderly exit
