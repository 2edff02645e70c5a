"""What keeps a planted fault from harming the machine."""

import os
import resource

_MEMORY = 8 * 2**30  # bytes


def confine() -> None:
    """Before torch is imported, since work is spread over the cores only from a single thread."""
    os.environ["OMP_NUM_THREADS"] = "1"
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
