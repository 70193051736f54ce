"""Who hears how a build is going."""

import click


class Listener:
    """A terminal. The local server's build passes the same news to the page."""

    def say(self, message: str) -> None:
        click.echo(message, err=True)

    def progress(self, chapter: str, share: float, sweep: str) -> None:
        """A terminal has its own bars."""

    def finishing(self) -> None:
        """The output is about to be replaced."""
