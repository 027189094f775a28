"""Keeping JAX's compiled code from one run of the command to the next."""

import glob
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

_UNREADABLE = re.compile(r"Error reading persistent compilation cache entry for '(.+?)': ")


def keep_compiled_code() -> Path | None:
    """Turn on JAX's cache and give its folder, unless the user has one or it cannot be written."""
    if "jax" in sys.modules or "JAX_COMPILATION_CACHE_DIR" in os.environ:
        return None
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = folder / "compare-ppl" / "jax"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    return folder


def heal(folder: Path, warning: str) -> bool:
    """Delete the entries that `warning` calls unreadable, and say whether it was such a warning.

    JAX compiles the function again, but never writes over an entry that exists.
    """
    if found := _UNREADABLE.match(warning):
        with suppress(OSError):
            for entry in folder.glob(f"{glob.escape(found[1])}-*"):
                entry.unlink(missing_ok=True)
            return True
    return False
