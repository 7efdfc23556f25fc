"""A Prefect server on loopback, as a child process that ends when its parent does.

Prefect's own temporary server writes tracebacks to the user's terminal and outlives a killed run.
"""

import asyncio
import os
import socket
import sys
import threading

SHUTDOWN_SECONDS = 3


def main(port: int, temporary: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        sys.exit(f"port {port} is taken. Choose another with --port.")
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    os.environ["PREFECT_UI_API_URL"] = "/api"
    # Or any page open in the user's browser could start runs.
    os.environ["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = url.removesuffix("/api")
    os.environ.setdefault("PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT", "false")
    print(url, flush=True)

    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    app = create_app(ephemeral=temporary, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))

    def end_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True
        ready.wait()  # never in the middle of a migration
        threading.Event().wait(SHUTDOWN_SECONDS)
        os._exit(0)

    async def serve() -> None:
        # Two servers that start together would both migrate Prefect's database.
        with FileLock(get_current_settings().home / "evenhand-start.lock"):
            serving = asyncio.create_task(server.serve([listener]))
            while not (server.started or serving.done()):
                await asyncio.sleep(0.02)
        ready.set()
        if server.started:
            os.write(sys.stdout.fileno(), b"ready\n")
        await serving

    ready = threading.Event()
    threading.Thread(target=end_with_parent, daemon=True).start()
    asyncio.run(serve())


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "temporary")
    os._exit(0)
