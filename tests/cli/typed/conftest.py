import json

import pytest


@pytest.fixture
def typed(carom):
    """Runs a typed model that is given without its first line, and returns the summary."""

    def run(text, settings=None, *, fails=False):
        name = carom.write(f'model = "equations"\n{text}')
        done = carom("run", name, "--json", "-o", "typed.h5", "--force", settings=settings, status=1 if fails else 0)
        summary = json.loads(done.stdout)
        summary["times"] = [event["t"] for event in summary.get("events", [])]
        summary["kinds"] = [event["kind"] for event in summary.get("events", [])]
        if fails:
            summary["reason"] = summary["failures"][0]["reason"]
        return summary

    return run
