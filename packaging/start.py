"""Where the stand-alone app begins."""

import sys
from multiprocessing import freeze_support

from somlens.cli import main

if __name__ == "__main__":
    freeze_support()  # on macOS, a library's lock starts a helper process, which would be this program again
    sys.exit(main())
