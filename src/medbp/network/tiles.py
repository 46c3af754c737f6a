"""The kernels' memory layout: a table is cut into tiles that fit the processor's cache.

A tile has shape (columns, TILE), so one column's values for consecutive rows lie side by side.
"""

import math

import numpy as np

from medbp.network.compiling import Array

TILE = 768  # rows; the binary loss needs fewer than 1,022


def aligned_zeros(*shape: int) -> Array:
    """Zeros that begin on a 64-byte boundary, where vector loads are fastest."""
    size = math.prod(shape)
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(shape)


def to_tiles(table: Array) -> Array:
    """From (rows, columns) to (tiles, columns, TILE), with zeros after the last row."""
    tiles = aligned_zeros(math.ceil(len(table) / TILE), table.shape[1], TILE)
    for tile, start in zip(tiles, range(0, len(table), TILE), strict=True):
        part = table[start : start + TILE]
        tile[:, : len(part)] = part.T
    return tiles
