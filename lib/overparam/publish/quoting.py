"""Quotes a word of a command that a reader will paste into her shell."""

import re
import shlex
import subprocess
import sys

_BARE = re.compile(r"[\w=./:+-]+")
# What sh, cmd.exe or PowerShell would act on even between double quotes.
_ACTIVE = re.compile(r'["“”„$`%!\x00-\x1f]|\\\\|\\$')


def quoted(word: str) -> str:
    """For all three shells where that can be done, and otherwise for this machine's."""
    if _BARE.fullmatch(word):
        return word
    if not _ACTIVE.search(word):
        return f'"{word}"'
    if sys.platform == "win32":
        # The program's own rules first, and then a caret before all that cmd.exe would act on.
        return re.sub(r'[()%!^"<>&|]', r"^\g<0>", subprocess.list2cmdline([word]))
    return shlex.quote(word)
