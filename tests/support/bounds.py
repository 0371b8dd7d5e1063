"""Lengths and offsets that do not cut four elements into segments, and the host's message."""

WRONG_BOUNDS = [
    ("lengths", [1, 1], "the sum of lengths is 2, but must be 4"),
    ("lengths", [3, 3], "the sum of lengths is 6, but must be 4"),
    ("lengths", [3, -1, 2], r"lengths\[1\] is -1"),
    ("lengths", [2**32 + 2, 2], r"lengths\[0\] is 4294967298"),
    ("lengths", [2**63 - 1, 2**63 - 1, 6], r"lengths\[0\] is 92"),
    ("offsets", [0, 3, 1, 4], r"offsets\[2\] is 1"),
    ("offsets", [0, 2, 9], r"offsets\[2\] is 9"),
    ("offsets", [-1, 2, 4], r"offsets\[0\] is -1"),
    ("offsets", [0, 2**32 + 2], r"offsets\[1\] is 4294967298"),
]
