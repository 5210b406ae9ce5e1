"""`python -m somlens` is the `somlens` command."""

import sys

from somlens.cli import main

if __name__ == "__main__":
    sys.exit(main())
