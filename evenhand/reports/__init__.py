"""Showing a run, from the store alone.

`data` reads one run into rows. `findings`, `tables`, `plots` and `transcripts` decide what is
shown, and know no format. `terminal`, `html`, `exports` and `drawing` set it, and each keeps users'
and models' text from becoming markup of its own kind.
"""
