"""Prefect: the graph of stages, the flows that run it, and what the UI shows.

Start at `graph`, which orders the `stages`. `work` walks it once for a run. `pipeline` is the body
of every flow, and runs each stage inside a Prefect task. `run` has the deployed flows, and `launch`
starts one for a command or a script, on the server that `server` finds or starts. `publish` fills
the UI, and `nights` and `dead_runs` keep a schedule going.
"""

import os

# Prefect reads these as it is imported. Its analytics stay off unless the user turns them on.
if "PREFECT_SERVER_ANALYTICS_ENABLED" not in os.environ:
    os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
    os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")


def keep_prefect_off_the_terminal() -> None:
    """That is for progress and results. Prefect's logs still reach its server."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_INTERNAL_LOGGING_LEVEL", "CRITICAL")
