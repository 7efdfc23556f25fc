"""Starting and supervising Prefect servers.

`connection` finds the server that a run reports to, and lets go of one that is lost. Where there is
none, `child` starts a temporary one in a process of its own, which runs `main`. `serving` is
`evenhand serve`: a lasting server with the UI and the reports, and a runner for our `deployments`.
"""
