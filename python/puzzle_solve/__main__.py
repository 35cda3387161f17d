"""The `solve` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command with this process's arguments, and give its exit code."""
    # Python's own handler would only take note of Ctrl-C until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["solve", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
