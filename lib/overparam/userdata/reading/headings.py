"""What a column's heading says about its cells."""

import re

from overparam.userdata.reading.text import key

_UNNAMED = re.compile(r"(unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+)?")
_POSITION = re.compile(r"#|index|idx|level_0|row[ _.]?(no|nr|number|index)?\.?")
_ID = re.compile(
    r"(.*[ _.-])?id|(row|sample|obs|case|record|line|no|nr)[ _.]?(id|no|nr|number|index)?\.?"
)
_SERIAL = re.compile(r".*[ _.-](number|num|no|nr|code)\.?")


def is_unnamed(heading: str) -> bool:
    return bool(_UNNAMED.fullmatch(key(heading)))


def says_position(heading: str) -> bool:
    return is_unnamed(heading) or bool(_POSITION.fullmatch(_words(heading)))


def says_id(heading: str) -> bool:
    return says_position(heading) or bool(_ID.fullmatch(_words(heading)))


def says_serial(heading: str) -> bool:
    """It takes long numbers to confirm this: "copy number" is a measurement."""
    return bool(_SERIAL.fullmatch(_words(heading)))


def _words(heading: str) -> str:
    return key(re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))  # PatientID
