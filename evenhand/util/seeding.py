"""Randomness that depends on names alone, so it is the same on any machine and in any order."""

import hashlib


def draw(*names: object) -> int:
    """Draw a uniform 63-bit number. Sorting by it is a seeded shuffle."""
    digest = hashlib.sha256("\x1f".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:8]) >> 1
