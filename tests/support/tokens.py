"""A command that prints a new token each time, and a server for which each soon expires."""

from collections import Counter

PREFIX = "tok.9f3Kq"


def token_command(folder, before=""):
    """It counts its runs in the file `runs`, and has no whole token in its own text."""
    script = folder / "get-token.sh"
    script.write_text(
        f'#!/bin/sh\necho >> "{folder}/runs"\nruns=$(wc -l < "{folder}/runs" | tr -d " ")\n'
        f'{before}\nprintf "%s%s-%s\\n" {PREFIX[:4]} {PREFIX[4:]} "$runs"\n'
    )
    script.chmod(0o700)
    return [str(script)]


def runs_of_command(folder):
    return len((folder / "runs").read_text())


def expiring(uses, header="authorization"):
    """Give a server's check, by which each token is good for so many requests."""
    seen = Counter()

    def admits(headers):
        token = headers.get(header, "")
        seen[token] += 1
        return PREFIX in token and seen[token] <= uses

    return admits
