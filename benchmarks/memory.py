"""Peak memory of training and the exact losses with default settings, each size in a process of its own."""

import resource
import subprocess
import sys
import time

import somlens
from benchmarks.losses import three_losses
from benchmarks.timing import blobs


def _measure(rows: int) -> None:
    data = blobs(rows, 20)
    start = time.perf_counter()
    som = somlens.train(data)
    trained = time.perf_counter()
    three_losses(som.data, som.weights, None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"  {rows:,} × 20: {peak / 1e6:,.0f} MB, {peak / data.nbytes:.1f}× the table; "
        f"training {trained - start:.1f} s, σ and losses {time.perf_counter() - trained:.1f} s"
    )


def main() -> None:
    print("Peak memory (targets: 600 MB and 1,500 MB)", flush=True)
    for rows in (200_000, 1_000_000):
        subprocess.run([sys.executable, "-m", "benchmarks.memory", str(rows)], check=True)


if __name__ == "__main__":
    _measure(int(sys.argv[1])) if sys.argv[1:] else main()
