"""Clouds that are measured from a given centre, so that one row's numbers do not depend on the others."""

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.blocks import over_blocks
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


def offsets_of(cloud: Cloud) -> Floats:
    """(S, L): what `anchored_cloud` takes to make this cloud again."""
    return np.where(cloud.features[:, cloud.presence_columns] > 0, cloud.features[:, : cloud.width], np.nan)
