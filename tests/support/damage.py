"""Damaging a store's file, as a bad disk would."""

import duckdb

HEADER_BYTES, BLOCK_BYTES = 3 * 4096, 2**18


def flip(file, place):
    content = bytearray(file.read_bytes())
    content[place] ^= 0xFF
    file.write_bytes(content)


def damage(file, table, column):
    """Flip a byte in the block that holds the first rows of a column."""
    with duckdb.connect(file, read_only=True) as connection:
        blocks = f"SELECT block_id FROM pragma_storage_info('store.{table}') WHERE block_id >= 0"
        (block,) = connection.execute(f"{blocks} AND column_name = ?", [column]).fetchone()
    flip(file, HEADER_BYTES + block * BLOCK_BYTES + 100)
