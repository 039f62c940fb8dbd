"""The part of libmxtc that this example needs, through ctypes. Vectors of bits are Python integers."""

import ctypes
import os
from typing import NamedTuple

OK, MISMATCH, ERROR = range(3)
IGNORE_NAN_PAYLOAD, IGNORE_ZERO_SIGN = 1, 2
BYTES = 256  # hold any design's codes, scales or state

library = ctypes.CDLL(os.environ.get("MXTC_LIBRARY", "libmxtc.so"))
library.mxtc_message.restype = library.mxtc_explain.restype = ctypes.c_char_p


class Step(NamedTuple):
    a: int
    b: int
    a_scales: int
    b_scales: int


def words(value: int = 0) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(value.to_bytes(BYTES, "little"), BYTES)


def integer(buffer: ctypes.Array[ctypes.c_char]) -> int:
    return int.from_bytes(buffer.raw, "little")


class Model:
    def __init__(self, config: str, settings: str = "") -> None:
        self.handle = ctypes.c_void_p()
        self._checked(library.mxtc_open(config.encode(), settings.encode(), ctypes.byref(self.handle)))

    def __del__(self) -> None:
        library.mxtc_close(self.handle)

    def ignore(self, flags: int) -> None:
        self._checked(library.mxtc_ignore(self.handle, flags))

    def seed(self, seed: int, most_steps: int, with_c: bool) -> None:
        self._checked(library.mxtc_seed(self.handle, ctypes.c_uint64(seed), most_steps, with_c))

    def draw(self) -> tuple[Step, int, bool]:
        """The stimulus's next step, its sum's c, and whether it ends that sum."""
        fields = [words() for _ in range(6)]
        self._checked(library.mxtc_draw(self.handle, *fields))
        *codes, c, last = map(integer, fields)
        return Step(*codes), c, bool(last)

    def step(self, step: Step, state: int) -> int:
        """The raw state after the step."""
        buffer = words(state)
        self._checked(library.mxtc_step_packed(self.handle, *map(words, step), buffer))
        return integer(buffer)

    def difference(self, expected: int, got: int) -> str:
        """Between two raw states; empty if they agree."""
        status = self._checked(library.mxtc_compare_state(self.handle, words(expected), words(got)))
        return self._message() if status == MISMATCH else ""

    def explain(self, step: Step, state: int) -> str:
        return str(library.mxtc_explain(self.handle, *map(words, step), words(state)).decode())

    def _message(self) -> str:
        return str(library.mxtc_message(self.handle).decode(errors="replace"))

    def _checked(self, status: int) -> int:
        if status == ERROR:
            raise ValueError(self._message())
        return status
