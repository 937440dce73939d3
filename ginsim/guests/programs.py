"""An outside program: starting it, exchanging lines with it against a clock, and ending it."""

import contextlib
import json
import os
import select
import shlex
import signal
import subprocess
import sys
import time
from typing import Any, NoReturn

import psutil

from ginsim import __version__
from ginsim.authoring.callbacks import Fault
from ginsim.authoring.guests import Command
from ginsim.inputs.errors import quoted

PROTOCOL = 1
START_SECONDS = 10.0  # beyond the clock, for the first reply
_LONGEST_REPLY, _MOST_STDERR = 1 << 16, 1 << 20  # bytes, for each reply
_MOST_SHOWN = 400  # characters of its own words
_POLL_SECONDS = 0.1
_TO_STDERR = "write only replies to stdout, and all else to stderr"

# It leads the program's process group, and kills that once its input ends: however ginsim dies.
_GUARD = "import os; os.read(0, 1); os.killpg(0, 9)"


class Program:
    """One thread talks to it, and any may `kill` it. What it does wrong is raised as a `Fault`."""

    def __init__(self, command: Command) -> None:
        if os.name != "posix":
            raise Fault("programs can be seated only on Linux and macOS: on Windows, use WSL")
        self._clock = command.clock
        self._unsent: list[str] = []
        self._stderr = b""  # its end
        self._family: list[psutil.Process] = []
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        guard = [sys.executable, "-I", "-S", "-c", _GUARD]
        folder = command.folder if os.path.isdir(command.folder) else None  # on another machine
        with contextlib.ExitStack() as exits:
            try:
                self._guard = exits.enter_context(
                    subprocess.Popen(guard, stdin=pipe, stdout=nowhere, process_group=0)
                )
                pipes: Any = {"stdin": pipe, "stdout": pipe, "stderr": pipe, "bufsize": 0}
                self._process: Any = exits.enter_context(
                    subprocess.Popen(
                        command.words, cwd=folder, process_group=self._guard.pid, **pipes
                    )
                )
            except OSError as error:
                raise Fault(
                    f"cannot start {shlex.quote(command.words[0])} ({error.strerror}): give the "
                    "program's path, and each argument as a word of its own"
                ) from None
            self._exits = exits.pop_all()
        streams: Any = self._process.stdin, self._process.stdout, self._process.stderr
        self._in, self._out, self._err = (each.fileno() for each in streams)
        self._poll = select.poll()
        for each in (self._in, self._out, self._err):
            os.set_blocking(each, False)
        for each in (self._out, self._err):
            self._poll.register(each, select.POLLIN)

    def greet(self) -> None:
        hello = json.dumps({"type": "hello", "protocol": PROTOCOL, "ginsim": __version__})
        reply = self.ask(hello, START_SECONDS)
        if not isinstance(reply, dict) or reply.get("protocol") != PROTOCOL:
            self._fail(
                f'answered hello with {quoted(reply)}: ginsim speaks {{"protocol": {PROTOCOL}}}'
            )

    def tell(self, line: str) -> None:
        """It is sent with the next question, which saves waking the program for each event."""
        self._unsent.append(line)

    def flush(self) -> None:
        if self._unsent:
            self._exchange(self._clock, wants_reply=False)

    def ask(self, line: str, longer: float = 0) -> Any:
        self.tell(line)
        reply = self._exchange(self._clock + longer, wants_reply=True)
        try:
            read = json.loads(reply)
        except (ValueError, RecursionError):
            self._fail(f"wrote {_shown(reply)}, which is not JSON: {_TO_STDERR}")
        if isinstance(read, dict) and read.get("error"):
            raise Fault(_on_one_line(str(read["error"]))[:_MOST_SHOWN])
        return read

    def _exchange(self, seconds: float, wants_reply: bool) -> bytes:
        unsent, self._unsent = "\n".join([*self._unsent, ""]).encode(), []
        deadline, reply, noise = time.monotonic() + seconds, b"", 0
        self._poll.register(self._in, select.POLLOUT)
        while unsent or (wants_reply and not reply.endswith(b"\n")):
            ready = dict(self._poll.poll(1000 * min(_POLL_SECONDS, seconds)))
            if self._err in ready and (noise := noise + self._read_stderr()) > _MOST_STDERR:
                self._fail(f"flooded stderr, with over {_MOST_STDERR >> 20} MiB for one reply")
            if self._out in ready:
                reply = self._read_more(reply, asked=not unsent)
            elif self._in in ready:
                unsent = self._write(unsent)
            elif not ready and self._process.poll() is not None:  # a child may hold its pipes
                self._died()
            elif time.monotonic() > deadline:
                lapse = "did not read its input" if unsent else "gave no reply"
                self._fail(
                    f"{lapse} within {seconds:g} s: end each reply with a newline and flush it, "
                    "or raise clock="
                )
        return reply

    def _write(self, unsent: bytes) -> bytes:
        try:
            unsent = unsent[os.write(self._in, unsent) :]
        except BrokenPipeError:
            self._died()
        if not unsent:
            self._poll.unregister(self._in)
        return unsent

    def _read_more(self, reply: bytes, asked: bool) -> bytes:
        more = os.read(self._out, _LONGEST_REPLY)
        if not more:
            self._died()
        reply += more
        if not asked or reply.partition(b"\n")[2]:
            self._fail(f"wrote more than it was asked for, {_shown(reply)}: {_TO_STDERR}")
        if len(reply) > _LONGEST_REPLY:
            self._fail(f"flooded stdout, with a line of over {_LONGEST_REPLY >> 10} KiB")
        return reply

    def _read_stderr(self) -> int:
        try:
            more = os.read(self._err, _MOST_STDERR)
        except BlockingIOError:
            return 0
        if not more:
            with contextlib.suppress(KeyError):
                self._poll.unregister(self._err)
        self._stderr = (self._stderr + more)[-4 * _MOST_SHOWN :]
        return len(more)

    def _died(self) -> NoReturn:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            self._fail("closed its input or output: it must keep them open until its input ends")
        how = f"exited with status {status}"
        if status < 0:
            how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        self._fail(f"{how}: it must run until its input ends")

    def _fail(self, text: str) -> NoReturn:
        raise Fault(f"the program {text}")

    def last_words(self) -> str:
        """Kills it, and gives the end of its stderr as a sentence to follow an error."""
        self.kill()
        self._read_stderr()
        text = _on_one_line(self._stderr.decode(errors="replace"))
        return f". Its stderr ends: {text[-_MOST_SHOWN:]}" if text else ""

    def hang_up(self) -> None:
        """Ends its input, which asks it to exit."""
        self._note_family()
        self._process.stdin.close()

    def _note_family(self) -> None:
        """Its children may have left the group, and cannot be found once it has gone."""
        with contextlib.suppress(psutil.Error):
            if self._process.poll() is None:
                self._family += psutil.Process(self._process.pid).children(recursive=True)

    def kill(self) -> None:
        self._note_family()
        if self._guard.returncode is None:  # until it is waited for, its number is not reused
            with contextlib.suppress(OSError):
                os.killpg(self._guard.pid, signal.SIGKILL)
        for each in self._family:
            with contextlib.suppress(psutil.Error):
                each.kill()
        self._process.kill()
        self._process.wait()
        self._guard.wait()

    def close(self, deadline: float) -> None:
        """Gives it until then to exit. Only for the thread that talks to it, or when none does."""
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))
        finally:
            self.kill()
            self._exits.close()


def _on_one_line(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "".join(c if c.isprintable() else "?" for c in " | ".join(filter(None, lines)))


def _shown(output: bytes) -> str:
    return quoted(output[:200].decode(errors="replace").strip())
