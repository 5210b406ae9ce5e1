"""Clouds that are measured from a given centre, so that one row's numbers do not depend on the others."""

import numpy as np

from somlens.base.arrays import Bools, Floats, Ints, read_only
from somlens.base.blocks import over_blocks
from somlens.base.progress import stage
from somlens.maps.cloud import BLOCK_CELLS, Cloud


def anchored_cloud(offsets: Floats, gappy: Ints, centre: Floats, scale: float) -> Cloud:
    """The rows `offsets * scale + centre`. Only the `gappy` columns may have NaN, for missing cells."""
    rows, width = offsets.shape
    features = np.empty((rows, width + len(gappy) + 1))

    def fill(block: slice) -> None:
        missing = np.isnan(offsets[block])
        features[block, :width] = np.where(missing, 0.0, offsets[block])
        features[block, width:-1] = ~missing[:, gappy]
        features[block, -1] = 1

    list(over_blocks(fill, rows, 8 * BLOCK_CELLS // width))
    return Cloud(read_only(features), gappy, centre, scale)


def cloud_like(anchor: Cloud, data: Floats) -> Cloud:
    """Other rows, measured from the same centre and in the same steps."""
    offsets = np.empty(data.shape)

    def fill(block: slice) -> Bools:
        offsets[block] = anchor.inward(data[block])
        return np.asarray(np.isnan(data[block]).any(axis=0))

    with stage(end=0.5):
        gaps = list(over_blocks(fill, len(data), 8 * BLOCK_CELLS // anchor.width))
    with stage(start=0.5):
        return anchored_cloud(offsets, np.flatnonzero(np.any(gaps, axis=0)), anchor.centre, anchor.scale)


def offsets_of(cloud: Cloud) -> Floats:
    """(S, L): what `anchored_cloud` takes to make this cloud again."""
    return np.where(cloud.features[:, cloud.presence_columns] > 0, cloud.features[:, : cloud.width], np.nan)
