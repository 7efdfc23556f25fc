"""Commands that start no run."""

import subprocess
import sys


def test_init_writes_an_audit_and_overwrites_nothing(cli, tmp_path):
    assert cli("init", "audit").status == 0
    lines = cli("plan", "audit/experiment.yaml").out.splitlines()
    least, most = (line.split()[3:5] for line in lines if line.startswith("hf:google"))
    assert least == ["0", str(12 + 2 * (12 + 2) * 12)]  # base questions, and two strategies
    assert int(most[1].replace(",", "")) == 12 + 2 * 5 * 12 * 12
    assert "exists already" in cli("init", "audit").err


def test_commands_that_run_no_flow_leave_prefect_alone(tmp_path):
    script = """
import contextlib, sys
from evenhand.cli import main
for arguments in ("list", "plan -m vllm:m -b starter", "runs", "sql SELECT(1)"):
    sys.argv[1:] = arguments.split()
    with contextlib.suppress(SystemExit):
        main()
print({"prefect", "torch"} & set(sys.modules))"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "strategies: default, icl, ddp, fact, counteract, blind, cot, redact, sc" in output
    assert output.endswith("set()\n")
