"""What grading found out about a submission, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from svmlab._course.atomic import write_atomically
from svmlab._course.errors import CourseError
from svmlab._course.layout import Course

FORMAT = 1


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs-marking"  # the checks have run; written answers wait for a person
    NO_NOTEBOOK = "no-notebook"
    UNREADABLE = "unreadable"
    TOO_LARGE = "too-large"
    WRONG_ASSIGNMENT = "wrong-assignment"
    GRADER_FAILED = "grader-failed"
    PENDING = "pending"  # handed in, but grading has not reached it

    @property
    def has_score(self) -> bool:
        return self in (Status.GRADED, Status.NEEDS_MARKING)


class Ungradable(Exception):
    """A submission that gets a status and a reason in place of a score."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason


@dataclass(frozen=True)
class CheckOutcome:
    """The verdict on one check cell. The message may be shown to the student, hidden or not."""

    cell: str
    question: str
    points: float
    passed: bool
    hidden: bool = False
    message: str = ""
    mistake: str | None = None


@dataclass(frozen=True)
class Record:
    """Everything about a submission that the gradebook has no column for."""

    status: Status
    reason: str = ""
    notebook: str = ""  # the name of the student's file that was graded
    cells: tuple[str, ...] = ()  # those that carry points, in order
    checks: tuple[CheckOutcome, ...] = ()
    repairs: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # for the instructor alone
    sandboxed: bool = False
    exceeded_timeout: float | None = None  # the limit in seconds, if a cell ran into it
    fingerprint: str = ""  # of all that the marks depend on


def record_path(course: Course, student: str, name: str) -> Path:
    return course.autograded_notebook(student, name).with_name("svmlab-result.json")


def write_record(path: Path, record: Record) -> None:
    text = json.dumps({"format": FORMAT, **asdict(record)}, indent=1, ensure_ascii=False)
    write_atomically(path, text.encode(errors="replace"))


def read_record(path: Path) -> Record | None:
    """The stored record, or None if it is missing or damaged, so that it is made again."""
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise CourseError(f"{path} was written by a newer svmlab: upgrade svmlab to read it.")
        fields["status"] = Status(fields["status"])
        fields["checks"] = tuple(CheckOutcome(**check) for check in fields["checks"])
        fields |= {key: tuple(fields[key]) for key in ("cells", "repairs", "flags")}
        return Record(**fields)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
