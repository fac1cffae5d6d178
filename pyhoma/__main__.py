"""`python -m pyhoma`."""

import sys

from pyhoma.cli.main import main

sys.exit(main())
