"""What halocell raises and warns of. This file needs nothing but the standard library."""


class Error(Exception):
    """The machine, a library or halocell itself failed. The base of all that halocell raises."""


class InputError(Error, ValueError):
    """A rule, size, keyword or file is wrong, or the job cannot fit. No second try can mend it."""


class HalocellWarning(UserWarning):
    """What the program would print as a warning."""
