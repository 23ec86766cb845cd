"""Failures that the user can mend. Anything else that is raised is a bug."""


class ForgeError(Exception):
    """Bad input. The message names the cause and the remedy; `code` is stable, for programs."""

    exit_code = 2

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unmeasurable(ForgeError):
    """The request was sound, but the change cannot be measured, as in a shallow clone."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__("unmeasurable", f"{reason}; {remedy}")
        self.reason = reason
        self.remedy = remedy
