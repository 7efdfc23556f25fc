"""Decisions in production, through the very stages and prompts that an audit measured.

`decider` has the class that users build from an experiment. It keeps one set of clients for all
threads and loops. `functions` has `decide`, which builds one from its arguments. For each text,
`people` finds whom it is about, `cases` makes an item, `deciding` answers it, and `leaks` lists
what its base question gives away.
"""
