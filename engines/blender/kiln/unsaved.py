"""Edits reach the project before they are saved, so the last lasting export is kept in case they are thrown away."""

from .export import Export, Files

# The last one. It refers to Blender's data, which an undo or a load replaces.
export: Export | None = None

_lasting: Files | None = None
_written = 0  # when the file with unsaved edits was


def write(made: Export, lasting: bool) -> None:
    global _lasting, _written
    if _lasting and (_lasting.target != made.target or not _is_untouched(_lasting)):
        take_back()
    before = None if lasting else _lasting or Files.read(made.target)
    made.write()
    _lasting, _written = before, made.target.stat().st_mtime_ns


def take_back() -> None:
    global _lasting
    files, _lasting = _lasting, None
    if files and _is_untouched(files):
        files.write()


def _is_untouched(files: Files) -> bool:
    """Another program may have replaced it, as version control does."""
    return files.target.is_file() and files.target.stat().st_mtime_ns == _written
