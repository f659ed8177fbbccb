"""`python guard.py PID` waits for its input to close, and then ends that process and its children.

The input closes when the guard's owner asks, or is killed. A process of its own is needed for
this, since one that hangs in compiled code can watch nothing.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    pid = int(sys.argv[1])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        sys.stdin.read()
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()
    if sys.platform != "win32":  # after a crash, only its group still holds its children
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
