"""The losses against `plain`, how their time grows, and how well previews agree with them."""

from functools import partial

import numpy as np

import somlens
from benchmarks.planted import SHARED_DATA
from benchmarks.timing import SIZES, blobs, seconds, side_by_side
from somlens.base.arrays import Floats
from tests.reference_losses import plain


def three_losses(data: Floats, weights: Floats, sigma: float | None) -> dict[str, Floats]:
    loss = somlens.information_loss(data, weights, sigma)
    return {"variables": loss.variables, "units": loss.units, "rows": loss.rows}


def _against_plain() -> None:
    print("Variable, unit and row losses (target: 20× plain, with an error under 1e-5 of the spread)")
    for rows, variables, shape in SIZES[:2]:
        data = blobs(rows, variables)
        weights = somlens.train(data, shape=shape).weights
        arguments = data, weights, somlens.information_loss(data, weights).sigma
        expected = plain(*arguments, 0.99)
        error = max(
            np.abs(v - expected[kind]).max() / np.ptp(v) for kind, v in three_losses(*arguments).items()
        )
        time, baseline = side_by_side(partial(three_losses, *arguments), partial(plain, *arguments, 0.99))
        ratio = baseline / time
        print(f"  {rows:,} × {variables}: {time:.4f} s, {ratio:.1f}× plain; error {error:.0e}", flush=True)


def _growth() -> None:
    def whole_job(data: Floats) -> None:
        som = somlens.train(data, shape=(25, 20))
        three_losses(som.data, som.weights, None)

    small, large = (seconds(partial(whole_job, blobs(rows, 20)), budget=4) for rows in (20_000, 200_000))
    print(f"Ten times the rows, training and losses (target: at most 11×): {large / small:.1f}× the time")


def _previews() -> None:
    print("Previews against exact losses: correlation (largest error as a share of the largest loss)")
    tables = {"100,000 × 20": blobs(100_000, 20), "diamonds": SHARED_DATA / "diamonds.csv"}
    for name, table in tables.items():
        if isinstance(table, np.ndarray) or table.exists():
            study = somlens.analyze(table)
            exact, rough = study.losses, study.current.sample.network.losses(study.sigma)
            charted = study.current.chart_sample.network.losses(study.sigma)
            pairs = {
                "variables": (exact.net("variables"), charted.net("variables")),
                "units": (exact.units, rough.units),
                "a joint map": (exact.joint_plane(0, "net"), rough.joint_plane(0, "net")),
            }
            agreement = ", ".join(
                f"{kind} {np.corrcoef(a, b)[0, 1]:.3f} ({np.abs(a - b).max() / np.abs(a).max():.0%})"
                for kind, (a, b) in pairs.items()
            )
            sizes = " and ".join(str(len(each.network.cloud)) for each in (charted, rough))
            print(f"  {name}, from {sizes} rows: {agreement}", flush=True)


def main() -> None:
    _against_plain()
    _growth()
    _previews()


if __name__ == "__main__":
    main()
