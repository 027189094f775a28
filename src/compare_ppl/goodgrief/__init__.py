"""The numerical side of rating: Good Grief (Snyder and Barzilay) and the ordinal model.

Everything here sees arrays only. A *rank* is a level's position on its scale, counted from 0,
and `UNRATED` marks a blank.
"""

UNRATED = -1
