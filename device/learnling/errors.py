"""The errors that are meant for a person to read."""


class Refusal(ValueError):
    """Bad input. Nothing was changed."""


class Fault(RuntimeError):
    """The robot cannot go on safely. The runner turns every output off."""


class Paused(BaseException):
    """Takes the run loop out of a task's code, past any `except Exception` there."""
