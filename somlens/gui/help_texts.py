"""What the Help menu says."""

import somlens

CONTROLS = """On a map
Point to see a unit's values and rows. Click or drag to select; Ctrl+L switches between a box and a lasso. \
Shift adds to the selection, and Ctrl toggles.
Ctrl+wheel zooms. Drag with the middle button, or with Alt, to pan.

On any panel
Point at its title to learn how to read it. Double-click to enlarge it. Right-click to copy or export it, \
or to set its colour limits.

With the keyboard
Tab moves between controls and panels. In a panel, the arrows point, Space selects, Enter enlarges, \
Alt+arrows pan, and the Menu key opens its menu. On a slider, use the arrows, Page Up and Page Down.
Esc leaves an enlarged panel, clears the selection, or cancels running work."""


def about() -> str:
    return f"""somlens {somlens.__version__}
Self-organizing maps with Ryotaro Kamimura's information loss and selective information enhancement.

Example data: the 1984 votes from the Congressional Quarterly Almanac, donated to the UCI repository by \
J. Schlimmer; wine by S. Aeberhard and M. Forina (UCI); penguins from Palmer Station LTER; \
iris by R. A. Fisher.

The window uses Qt through PySide6, under the GNU LGPL version 3."""
