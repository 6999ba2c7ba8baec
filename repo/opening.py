"""Opening a repository in the background, so that git starts and works while a hook imports."""

import threading

from .repository import Repository


class Opening:
    """`concurrent.futures` does the same, and takes longer to import than all that this saves."""

    def __init__(self, folder: str, read_ahead: bool):
        self._outcome: Repository | Exception
        self._thread = threading.Thread(target=self._open, args=(folder, read_ahead), daemon=True)
        self._thread.start()

    def wait(self) -> Repository:
        self._thread.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _open(self, folder: str, read_ahead: bool) -> None:
        try:
            self._outcome = Repository(folder)
            if read_ahead:
                self._outcome.read_ahead()
        except Exception as error:
            self._outcome = error
