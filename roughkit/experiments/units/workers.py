"""Worker processes: the one way to start one, to time it out, and to end it with all that it started."""

import os
import pickle
import sys
import time
import traceback
from concurrent import futures
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import cloudpickle

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_idle: list["_Worker"] = []
_busy: set["_Worker"] = set()


def guard(pid: int) -> Any:
    """A context whose end, or our death, ends that process and all that it started."""
    return _python("-P", Path(__file__).with_name("guard.py"), str(pid))


def _python(*arguments: Any, **options: Any) -> Any:
    """In a session of its own, so that an interrupt reaches only us."""
    return Popen([sys.executable, *arguments], stdin=PIPE, start_new_session=True, **options)


class _Worker:
    def __init__(self) -> None:
        environment = {"OMP_NUM_THREADS": "1", **os.environ}  # it is workers that fill the cores
        self.process = _python("-u", "-c", START, *sys.path, stdout=PIPE, env=environment)
        self.guard, self.reader = guard(self.process.pid), futures.ThreadPoolExecutor(1)

    def receive(self, seconds: float = float("inf")) -> Any:
        """Only a thread can wait for a pipe with a time limit on every system."""
        answer, deadline = (
            self.reader.submit(pickle.load, self.process.stdout),
            time.monotonic() + seconds,
        )
        while not futures.wait([answer], 0.1).done and self.process.poll() is None:
            if time.monotonic() > deadline:
                raise TimeoutError
        if not answer.done() or isinstance(answer.exception(), EOFError):
            raise ChildProcessError(f"its process died with exit code {self.process.wait()}")
        return answer.result()

    def end(self) -> None:
        self.guard.stdin.close()
        self.guard.wait()
        self.process.wait()


def ask(request: bytes, seconds: float = float("inf")) -> Any:
    """Call a pickled function in an idle or a new worker. A TimeoutError or ChildProcessError ends that worker."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    _busy.add(worker)
    try:
        with suppress(OSError):  # if it has died, `receive` says how
            _send((sys.path, request), worker.process.stdin)
        result, error = worker.receive() or worker.receive(seconds)
    except BaseException:
        worker.end()
        raise
    finally:
        _busy.remove(worker)
    _idle.append(worker)
    if error:
        raise error
    return result


def end_workers(idle: bool = True, busy: bool = True) -> None:
    while idle and _idle:
        _idle.pop().end()
    for worker in [*_busy] if busy else ():
        worker.end()


def serve() -> None:
    """The worker's loop. The pipes get other descriptors, so that users' code can neither read nor print into them."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    while requests.peek(1):
        sys.path[:], request = pickle.load(requests)
        try:
            function = pickle.loads(request)
            _send(None, answers)  # its imports are done, and its time begins
            _send((function(), None), answers)
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            _send((None, error), answers)


def _send(message: Any, pipe: Any) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()
