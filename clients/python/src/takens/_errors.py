class Error(Exception):
    """Something is wrong with the daemon or the way to it. Bad arguments raise ValueError or TypeError."""


class NoDaemonError(Error, ConnectionError):
    """No takensd answers."""


class ConnectionLostError(Error, ConnectionError):
    """The daemon was killed or the network failed, so samples may be lost. The next call reconnects."""


class RefusedError(Error):
    """The daemon did not take our key, our token or our samples."""


class UnknownStreamError(Error, LookupError):
    """The daemon has no such stream, or no reading of it yet."""
