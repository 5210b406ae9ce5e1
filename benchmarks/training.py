"""Batch training against fastersom, with missing cells, and on ten times the rows."""

from functools import partial
from importlib.util import find_spec

import numpy as np

import somlens
from benchmarks.timing import SIZES, blobs, side_by_side

EPOCHS = 10


def main() -> None:
    print(f"Training, {EPOCHS} epochs (targets: 2× fastersom; missing cells at most 2.5× the time)")
    for rows, variables, shape in SIZES:
        data = blobs(rows, variables)
        ours = partial(somlens.train, shape=shape, lattice="rectangular", epochs=EPOCHS)
        gappy = np.where(np.random.default_rng(0).random(data.shape) < 0.1, np.nan, data)
        time, with_gaps = side_by_side(partial(ours, data), partial(ours, gappy), budget=2)
        line = f"  {rows:,} × {variables}: {time:.4f} s; 10% missing {with_gaps / time:.2f}×"
        if find_spec("fastersom"):
            from fastersom import SOM

            # Its radius would reach `sigma_final` one epoch after the last, so this makes the last one 1.
            first = np.ceil(min(shape) / 2) / 2
            peer = SOM(*shape, EPOCHS, first, first ** (-1 / (EPOCHS - 1)), random_state=0, device="cpu")
            ratio = np.divide(*side_by_side(partial(peer.fit, data), partial(ours, data)))
            error = ours(data).quantization_error / peer.quantization_error(data)
            line += f"; {ratio:.1f}× fastersom, with {error:.3f} of its quantization error"
        print(line, flush=True)


if __name__ == "__main__":
    main()
