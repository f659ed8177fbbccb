"""Worker processes: the one way to start one, to time it out, and to end it with its children.

A worker reads a `Request` from its input, and writes two pickles to its output: None once it is
ready to call the function, and then a `Reply`. If it cannot get ready, the `Reply` comes first.
"""

import math
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Any, NamedTuple

import cloudpickle

from ...kernels import QUIET

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
POLL_SECONDS = 0.1

_idle: list["_Worker"] = []
_busy: set["_Worker"] = set()
_setup: bytes | None = None  # a pickled function, which each new worker calls first


class Request(NamedTuple):
    path: list[str]  # our sys.path, which may have grown since the worker started
    setup: bytes | None
    function: bytes


class Reply(NamedTuple):
    result: Any = None
    error: Exception | None = None


def guard(pid: int) -> Popen[bytes]:
    """A context whose end, or our death, ends that process and all that it started."""
    return _start_python("-P", str(Path(__file__).with_name("guard.py")), str(pid))


def _start_python(*arguments: str, **options: Any) -> Popen[bytes]:
    """In a session of its own, so that an interrupt reaches only us."""
    return Popen([sys.executable, *arguments], stdin=PIPE, start_new_session=True, **options)


class _Worker:
    def __init__(self) -> None:
        # One thread, since workers fill the cores; and no notice from each that compiles.
        environment = {"OMP_NUM_THREADS": "1", **os.environ, QUIET: "1"}
        self.process = _start_python("-u", "-c", START, *sys.path, stdout=PIPE, env=environment)
        self.guard = guard(self.process.pid)
        # Only a thread can wait for a pipe with a time limit on every system.
        self.reader = futures.ThreadPoolExecutor(1)

    def call(self, function: bytes, seconds: float) -> Reply:
        """The seconds count from when the worker has imported what the function needs."""
        assert self.process.stdin
        with suppress(OSError):  # if it has died, `receive` says how
            _send(Request(sys.path, _setup, function), self.process.stdin)
        early_failure = self.receive(math.inf)
        if early_failure:
            return early_failure
        return self.receive(seconds)

    def receive(self, seconds: float) -> Any:
        assert self.process.stdout
        deadline = time.monotonic() + seconds
        message = self.reader.submit(pickle.load, self.process.stdout)
        while not futures.wait([message], POLL_SECONDS).done and self.process.poll() is None:
            if time.monotonic() > deadline:
                raise TimeoutError
        if not message.done() or isinstance(message.exception(), EOFError):
            raise ChildProcessError(f"its process died with exit code {self.process.wait()}")
        return message.result()

    def end(self) -> None:
        assert self.guard.stdin
        self.guard.stdin.close()
        self.guard.wait()
        self.process.wait()


def ask(function: bytes, seconds: float = math.inf) -> Any:
    """Call a pickled function in an idle or a new worker, and return its result or raise its error.

    A TimeoutError or a ChildProcessError means that the worker has been ended.
    """
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    _busy.add(worker)
    try:
        reply = worker.call(function, seconds)
    except BaseException:
        worker.end()
        raise
    finally:
        _busy.remove(worker)
    _idle.append(worker)
    if reply.error:
        raise reply.error
    return reply.result


def set_up_workers(function: Callable[[], None] | None) -> None:
    """From now on, only workers that have called this function do any work."""
    global _setup
    pickled = cloudpickle.dumps(function) if function else None
    if pickled != _setup:
        end_workers()
        _setup = pickled


def end_workers(idle: bool = True, busy: bool = True) -> None:
    while idle and _idle:
        _idle.pop().end()
    if busy:
        for worker in _busy.copy():
            worker.end()


def serve() -> None:
    """The worker's loop."""
    global _setup
    # The pipes get other descriptors, so that users' code can neither read nor print into them.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    while requests.peek(1):
        request: Request = pickle.load(requests)
        sys.path[:] = request.path
        try:
            if request.setup and not _setup:
                pickle.loads(request.setup)()
                _setup = request.setup  # for the workers that this one starts
            function = pickle.loads(request.function)
            _send(None, replies)
            _send(Reply(result=function()), replies)
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            _send(Reply(error=error), replies)


def _send(message: Request | Reply | None, pipe: IO[bytes]) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()
