"""The process around the `boundcalc` command."""

import gc
import io
import os
import sys


def run() -> None:
    # Loading SymPy makes many objects and little garbage; collecting less often starts a fifth sooner.
    gc.set_threshold(200_000, 20, 20)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from boundcalc.cli import main

        main(prog_name="boundcalc")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the collection at exit
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """After a closed pipe or a full disk, Python would try again at exit, and complain."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    run()
