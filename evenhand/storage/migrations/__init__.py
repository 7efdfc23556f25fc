"""All that knows of old formats.

Each numbered script takes a store to the format of its number, and never changes once released.
What SQL can't do is left to `catch_up`, which runs after the last script.
"""
