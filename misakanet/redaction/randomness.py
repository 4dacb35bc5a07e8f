"""Tell what a machine drew from what a person wrote.

A text is priced twice, in bits: as words, numbers and punctuation, and as characters drawn evenly
from its alphabet. It is random if the second account is the shorter one.
"""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise

# Compiled on first use: most commands import this package and never scan anything.
pattern = cache(re.compile)

# The bits for each letter from a to z after the row's letter. See benchmarks/letter_pairs.py.
_PAIR_BITS = (
    "75449759596343959343667769"  # a
    "35563788459377469446398958"  # b
    "39673893594477289563589979"  # c
    "47752679299587479546589869"  # d
    "47436569798453756334867479"  # e
    "48764379299487379455498969"  # f
    "57772854499464579446478998"  # g
    "28872899398677389564599979"  # h
    "56455559999452459543959695"  # i
    "39572787596788269657298979"  # j
    "47661757399485668636674979"  # k
    "37752699399387379855589949"  # l
    "25862899498657339856599979"  # m
    "48433538496676479843569979"  # n
    "65448669696442549344465799"  # o
    "38763796497388349354587959"  # p
    "78678888899685875648087999"  # q
    "37552759396655379544677959"  # r
    "58572774396677548742487969"  # s
    "38672794398677469345587958"  # t
    "54564669599443649343999999"  # u
    "28691788399877579778978999"  # v
    "37753794298674379347887899"  # w
    "56363597399668639662778568"  # x
    "66564668499544529533765887"  # y
    "48771697399777479776798976"  # z
)
_FIRST_LETTER_BITS = 4.5
_DIGIT_BITS = 3.4
_SEPARATOR_BITS = 4
_SYMBOL_BITS = 10
_JOINT_BITS = 6
"""A new word or number begins with nothing before it, as in `apiKey` or `node18`."""
_AFTER_NUMBER_BITS = 2
_SHORT_WORD_BITS = 4
_MARGIN_BITS = 2
_DRAWN_BITS = 5.4
"""What a drawn letter or digit takes, between the 5.2 of one case and the 6 of both."""
_RUNS = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|."
_HASH_OR_UUID = r"(?i)(?:0x)?[0-9a-f]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_JARGON = (
    r"(?i)(?<![a-z0-9])(?:(?:sha|base|utf|md|aes|rsa|hs|rs|es|argon|pbkdf|ed|oauth|pkcs|latin|iso|x"
    r"|tlsv?|bcrypt|http|u?int|float)-?\d{1,5}(?:id|url)?|[a-z]\d{1,2}[a-z]?|b64[a-z]+|ec2|2fa|1password|utf8mb[34]"
    r"|\d+-?(?:bit|byte|char|digit|day|hour|minute|m?s)s?)(?![a-z0-9])"
    r"|^\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?$|^[v^~]?\d+(?:\.\d+)+$"
)


def is_hash_or_uuid(value: str) -> bool:
    return bool(pattern(_HASH_OR_UUID).fullmatch(value))


def without_jargon(value: str) -> str:
    """The value without the names of algorithms, sizes, dates and versions."""
    return str(pattern(_JARGON).sub("", value))


@lru_cache(maxsize=512)
def is_random(value: str, length: int) -> bool:
    """Whether the value has `length` characters, and a part that a machine chose."""
    if len(value) < length or " " in value or not value.isascii():
        return False
    value = value[:120]
    if is_hash_or_uuid(value):
        return len(value) >= 16 or not (value.isdigit() or value.isalpha())
    if len(set(value)) < min(6, length - 1):
        return False
    if _excess(value) > _MARGIN_BITS and not _is_jargon(value):
        return True
    # Licence keys and some browsers' passwords come in groups of one size.
    groups = value.split("-")
    if len(groups) > 2 and len(set(map(len, groups))) == 1 and len(groups[0]) > 3:
        return is_random("".join(groups).lower(), 12)
    # A vendor's prefix is made of words, and must not outweigh what follows it.
    parts = pattern(r"[A-Za-z0-9]{14,}").findall(value)
    return any(part != value and is_random(part, 14) for part in parts)


def reads_as_words(text: str) -> bool:
    """Whether the letters and digits make names and numbers, whatever punctuation joins them."""
    parts = pattern(r"[A-Za-z0-9]+").findall(without_jargon(text[:200]))
    return sum(_written_bits(part) - _DRAWN_BITS * len(part) for part in parts) <= _JOINT_BITS


def _is_jargon(value: str) -> bool:
    """Such as `aes-256-gcm` or `x86_64-v2`, where short parts and digits are no sign of chance."""
    return bool(pattern(r"[A-Za-z0-9_.:/-]+").fullmatch(value)) and (
        without_jargon(value) != value and reads_as_words(value)
    )


def _excess(value: str) -> float:
    """How many more bits the value takes as writing than as a draw."""
    size = 26 * (value != value.lower()) + 26 * (value != value.upper())
    size += 10 * any(map(str.isdigit, value))
    symbols = set(pattern(r"[^A-Za-z0-9]").findall(value))
    size += min(32, 3 * len(symbols))
    return _written_bits(value) - len(value) * math.log2(size)


def _written_bits(text: str) -> float:
    bits, previous = 0.0, "-"
    for run in pattern(_RUNS).findall(text):
        if not run.isalnum():
            joins = run in "-_./:" and (previous.isalnum() or previous in (run, "/", "."))
            bits += _SEPARATOR_BITS if joins else _SYMBOL_BITS
        else:
            if previous.isalnum():
                is_word = len(run) > 4 and run.isalpha()
                bits += _JOINT_BITS / (1 + is_word) + _AFTER_NUMBER_BITS * previous.isdigit()
                bits += _SHORT_WORD_BITS * (len(run) < 3 and run.isalpha())
            bits += _DIGIT_BITS * len(run) if run.isdigit() else _word_bits(run.lower())
        previous = run
    return bits


def _word_bits(word: str) -> float:
    if not word.isascii():
        return _FIRST_LETTER_BITS
    pairs = pairwise(letter - ord("a") for letter in word.encode())
    return _FIRST_LETTER_BITS + sum(int(_PAIR_BITS[26 * a + b]) for a, b in pairs)
