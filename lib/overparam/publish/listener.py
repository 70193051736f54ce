"""Who hears how a build is going."""

from typing import Any

import click


class Listener:
    """A terminal. The local server's build passes the same news to the page."""

    def say(self, message: str) -> None:
        click.echo(message, err=True)

    def progress(self, chapter: str, share: float, sweep: str) -> None:
        """A terminal has its own bars."""

    def outputs(self, chapter: str, cell: Any) -> None:
        """A code cell has ended."""

    def restored(self, chapter: str, notebook: Any) -> None:
        """A chapter's outputs have come from the cache."""

    def finishing(self) -> None:
        """The output is about to be replaced."""
