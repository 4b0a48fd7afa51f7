"""What the package raises and warns of. The errors have the names that they have in C++."""


class Error(Exception):
    """The base of them all."""


class ArgumentError(Error, ValueError, TypeError):
    """A wrong call: an unknown keyword, a wrong type or shape, or a setting out of range."""


class InputError(Error, ValueError):
    """Text or vectors that cannot be used. The message names the place and the cause."""


class FileError(Error, OSError):
    """A file that cannot be read or written, is damaged, or belongs to something else."""


class TrainingError(Error, ArithmeticError):
    """Training stopped because the loss or the weights were no longer finite."""


class DeviceError(Error, RuntimeError):
    """A GPU is missing, has too little memory, or failed."""


class InputWarning(UserWarning):
    """Some input was skipped, or seems to hold a slip."""
