"""Making the first use of memory cheap, for a command. A program that imports us decides that for itself.

The system hands out memory a page at a time, and a short command spends a sixth of its time on that. A long one pays
again and again, as the C library gives each large array back to the system when it is freed.
"""

import numpy as np

HEAP_BYTES = 30 << 20  # glibc keeps no block of 32 MiB or more on its heap
MARGIN_BYTES = 1 << 20


def prepare_heap() -> None:
    """Have arrays come from a heap of huge pages, which is kept when they are freed. It takes no memory until used.

    This changes only speed, and only on Linux with glibc.
    """
    # Once glibc has seen a large block freed, it takes any smaller one from its heap, and leaves the heap that large.
    np.empty(HEAP_BYTES + MARGIN_BYTES, np.int8)
    # Numpy asks for huge pages under a large array, and that still holds for whatever takes the array's place.
    np.empty(HEAP_BYTES, np.int8)
