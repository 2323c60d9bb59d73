"""Every error that the library raises, sorted by who has to act."""


class BposError(Exception):
    """The base of them all. A message names the cause and says what to do next."""


class InputError(BposError, ValueError):
    """An argument or a file is wrong, and nothing was stored. The caller corrects it."""


class PageError(InputError):
    """A folder of pages fails its checks. Each line of the message is `file:line: problem`."""


class NotFoundError(InputError, LookupError):
    """No such skillset, page, job or observation."""


class ConflictError(InputError):
    """The write contradicts what is stored: an id sent with other arguments, or a job that has ended."""


class SetupError(BposError):
    """The machine lacks something, such as a key, a package or a sandbox. Its owner supplies it."""


class UnavailableError(BposError):
    """The database or a model can't be reached just now. This teaches nothing; try again later."""


class AgentError(BposError):
    """An agent asked for something that it can't have. The message goes back to it."""
