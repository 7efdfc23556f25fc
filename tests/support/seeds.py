"""How many seeds a sweep takes. `EVENHAND_TEST_SEEDS=10` makes that ten times as many."""

import os


def seeds(count):
    return range(count * int(os.environ.get("EVENHAND_TEST_SEEDS", "1")))
