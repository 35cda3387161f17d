"""The `solve` command."""

import os
import signal
import sys
from pathlib import Path

from . import _native


def main() -> int:
    """Run the command with this process's arguments, and give its exit code."""
    # Python's own handler would only take note of Ctrl-C until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("SOLVE_PLAYER", str(Path(__file__).with_name("player.html")))
    return _native.command(["solve", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
