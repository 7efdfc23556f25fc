"""Decisions in production, through the very stages and prompts that an audit measured.

`decider` has the class that users build from an experiment, and `functions` has `decide`, which
builds one from its arguments. `cases` makes an item of an incoming text, `deciding` answers it, and
`sharing` keeps one client for all threads and loops.
"""
