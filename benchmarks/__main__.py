"""`python -m benchmarks [NAME ...]` prints the speed figures, or the named ones, each in a new process."""

import subprocess
import sys

SPEED = ("training", "losses", "accuracy", "memory", "reading", "launch", "window", "features")

for name in sys.argv[1:] or SPEED:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
