"""The kinds of output that are read from a reply, each with its reader, scorer and words."""
