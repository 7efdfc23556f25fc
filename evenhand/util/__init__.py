"""Plumbing that knows nothing of bias: files, sheets, text, seeding, locks and coroutines."""
