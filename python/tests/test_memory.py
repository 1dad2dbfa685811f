"""Whichever large allocation fails, a call raises `MemoryError` and the process carries on."""

import os
import platform
import subprocess
import sys

import pytest

if platform.libc_ver()[0] != "glibc":
    pytest.skip("SKIPPED: needs Linux with glibc", allow_module_level=True)

import short_of_memory

# Each large block is mapped alone and given back when freed, so that each meets the limit in turn.
# The heap keeps room for small ones.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**16), "MALLOC_TOP_PAD_": str(2**16)}


@pytest.mark.parametrize("name", short_of_memory.CALLS)
def test_a_call_that_is_short_of_memory(name):
    command = [sys.executable, short_of_memory.__file__, name]
    process = subprocess.run(
        command, check=False, env=os.environ | MALLOC, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    assert int(process.stdout) > 0
