"""The published and the nested procedure. Each owns its preparation, its fits and its wording."""

from pyhoma.studies.signature.protocols.nested import Nested
from pyhoma.studies.signature.protocols.protocol import Protocol
from pyhoma.studies.signature.protocols.published import Published

PROTOCOLS: dict[str, type[Protocol]] = {protocol.name: protocol for protocol in (Nested, Published)}
