"""What can go wrong with stored data."""


class StorageError(Exception):
    """Stored data cannot be read or written. The message says why, and what to do."""


class MissingTableError(StorageError, LookupError):
    """The store holds no finished table of that name."""


class DamagedError(StorageError):
    """A stored file is missing or fails its checksum."""


class MissingJobError(StorageError, LookupError):
    """The store holds no job with that id."""
