"""The kernels' memory layout: a table is cut into tiles that fit the processor's cache.

A tile has shape (columns, TILE), so one column's values for consecutive rows lie side by side.
"""

import math

import numpy as np
from numpy.typing import DTypeLike

from medbp.network.compiling import Array

TILE = 768  # rows; the binary loss needs fewer than 1,022
VECTORS = 32  # rows that one turn of a vectorised loop takes


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float64) -> Array:
    """Zeros that begin on a 64-byte boundary, where vector loads are fastest."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


def tile_rows(rows: int) -> int:
    """A small table gets a short tile."""
    return min(TILE, rows + -rows % VECTORS)


def to_tiles(table: Array, dtype: DTypeLike = np.float64) -> Array:
    """From (rows, columns) to (tiles, columns, tile_rows), with zeros after the last row."""
    tiles = aligned_zeros(math.ceil(len(table) / TILE), table.shape[1], tile_rows(len(table)), dtype=dtype)
    for tile, start in zip(tiles, range(0, len(table), TILE), strict=True):
        part = table[start : start + TILE]
        tile[:, : len(part)] = part.T
    return tiles
