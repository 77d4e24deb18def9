import subprocess
import sys

import pytest

import carom

GAS = "{'box': {'packing_fraction': 0.3}, 'species': [{'count': 2000}]}"
WORK = {
    "one long step": f"carom.Simulation({GAS}).advance_to(1e9)",
    "short steps": f"s = carom.Simulation({GAS})\n    while True: s.advance_to(s.time + 0.01); s.positions; s.summary",
    "set-ups": f"while True: carom.Simulation({GAS})",
    "a run": f"carom.run({GAS} | {{'t_end': 1e9, 'output': {{'fields': []}}}}, 'a.h5md')",
}


@pytest.mark.parametrize("work", WORK)
def test_python_exits_cleanly_while_daemon_threads_are_in_carom(work):
    script = f"""
import glob, threading, time, carom
carom.Simulation({GAS}).positions
def work():
    {WORK[work]}
for _ in range({1 if work == "a run" else 3}):
    threading.Thread(target=work, daemon=True).start()
time.sleep(1)
while {work == "a run"} and not glob.glob('a*.h5md'):
    time.sleep(0.1)
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)  # The interpreter takes a while to shut down.
slow = Slow()
raise SystemExit(7)
"""
    done = subprocess.run([sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (7, "")
    if work == "a run":
        assert not carom.load("a.h5md").complete
