"""Failures that the user can mend. Anything else that is raised is a bug."""


class ForgeError(Exception):
    """Bad input. The message names the cause and the remedy; `code` is stable, for programs."""

    exit_code = 2

    def __init__(self, code: str, message: str, remedy: str | None = None) -> None:
        """Give the remedy apart from the message where it may be shown apart."""
        super().__init__(f"{message}; {remedy}" if remedy else message)
        self.code = code
        self.reason = message
        self.remedy = remedy


class Conflict(ForgeError):
    """Files changed under us."""

    exit_code = 3

    def __init__(self, message: str) -> None:
        super().__init__("conflict", f"{message}; nothing was changed")


class Unmeasurable(ForgeError):
    """The request was sound, but the change cannot be measured, as in a shallow clone."""

    remedy: str

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__("unmeasurable", reason, remedy)
