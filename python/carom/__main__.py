"""The `carom` command, and `python -m carom`."""

import os
import signal
import sys

from carom._native import core


def main() -> None:
    # Python's own handlers would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(core.run_command([b"carom", *map(os.fsencode, sys.argv[1:])]))


if __name__ == "__main__":
    main()
