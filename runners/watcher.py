"""How a runner tells its command what is going on. Runners print nothing themselves."""


class Watcher:
    """The events of a running step. This class ignores them, and `cli.progress.Progress` shows them."""

    def begin(self, name: str, detail: str) -> None:
        """A step starts, which may take long."""

    def tick(self) -> None:
        """Called a few times a second while the step runs."""

    def output(self, descriptor: int, data: bytes) -> None:
        """The step wrote to its standard output (1) or error (2). Called from other threads."""

    def end(self, is_good: bool, outcome: str) -> None:
        """The step is over."""

    def note(self, words: str) -> None:
        """Something that the user should know."""
