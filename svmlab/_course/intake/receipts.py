"""Where a submission came from, so that its mark can go back to the same person."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from svmlab._course.atomic import write_atomically
from svmlab._course.errors import CourseError
from svmlab._course.layout import Course

Origin = Literal["canvas", "moodle", "folder"]
_SUFFIX = ".receipt.json"


@dataclass(frozen=True)
class Receipt:
    """``lms_id`` is Canvas's user id, Moodle's participant id, or the name of the folder."""

    origin: Origin
    lms_id: str
    name: str
    late: bool = False
    newest_upload: int = 0
    refused: list[str] = field(default_factory=list)
    digest: str = ""  # of the files as they were downloaded


def write_receipt(course: Course, student: str, assignment: str, receipt: Receipt) -> None:
    path = course.submitted / student / f"{assignment}{_SUFFIX}"
    write_atomically(path, json.dumps(asdict(receipt), ensure_ascii=False, indent=1).encode())


def read_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    """By student. Work that was copied into ``submitted`` by other means has no receipt."""
    paths = (folder / f"{assignment}{_SUFFIX}" for folder in course.submitted.glob("*/"))
    return {path.parent.name: _read(path) for path in paths if path.is_file()}


def earlier_versions(course: Course, student: str, assignment: str) -> Path:
    """The folder that keeps what a resubmission replaced."""
    return course.submitted / student / f"{assignment}.earlier"


def _read(path: Path) -> Receipt:
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged: delete it and grade with --from again.") from error
