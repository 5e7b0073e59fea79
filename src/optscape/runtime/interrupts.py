"""Make Ctrl-C count."""

import _thread
import sys
import threading


def keep_interrupts() -> None:
    """Python drops an exception in a garbage collector's callback, and JAX has many. Raise Ctrl-C again after it."""
    others = sys.unraisablehook

    def hook(event: "sys.UnraisableHookArgs") -> None:
        if issubclass(event.exc_type, KeyboardInterrupt):
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            others(event)

    sys.unraisablehook = hook
