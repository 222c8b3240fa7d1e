"""Writing files so that a kill at any moment leaves nothing half done."""

from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step. The caller holds the course's lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
