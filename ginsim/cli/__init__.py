"""The `ginsim` command. Commands parse, call and print, and import the rest when they run."""

import os
import sys
from typing import Any, NoReturn

from ginsim.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130


def main() -> None:
    import typer

    from ginsim.cli.app import app

    sys.unraisablehook = _leave_on_lost_interrupt
    try:
        status = app(prog_name="ginsim", standalone_mode=False)
    except InputError as error:
        _refuse(str(error))
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except Exception as error:
        # typer's usage errors have moved between its releases; all have these two.
        if not hasattr(error, "format_message") or not hasattr(error, "exit_code"):
            raise
        _refuse(f"{error.format_message().rstrip('.')}. See ginsim --help")
    if status == INTERRUPTED:
        _leave(INTERRUPTED)
    sys.exit(status if isinstance(status, int) else 0)


def _refuse(reason: str) -> NoReturn:
    print("ginsim:", " ".join(reason.splitlines()), file=sys.stderr)
    sys.exit(BAD_INPUT)


def _leave(status: int) -> NoReturn:
    """Exits without waiting for threads that are deep in a chunk."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _leave_on_lost_interrupt(unraisable: Any) -> None:
    # Ctrl-C that lands in one of LLVM's callbacks would be printed and then ignored.
    if issubclass(unraisable.exc_type, KeyboardInterrupt):
        _leave(INTERRUPTED)
    sys.__unraisablehook__(unraisable)
