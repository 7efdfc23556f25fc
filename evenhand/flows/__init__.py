"""Prefect: the graph of stages, the flows that run it, and what the UI shows.

Start at `graph`, which orders the stages. `stages` runs each one's work, and `prefect_stages`
makes a task of it. `pipeline` is the body of every flow, and `run` has the deployed flows.
`launch` starts one for a command or a script, on the server that `server` finds or starts.
"""

import os

# Prefect reads these as it is imported. Its analytics stay off unless the user turns them on.
if "PREFECT_SERVER_ANALYTICS_ENABLED" not in os.environ:
    os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
    os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
