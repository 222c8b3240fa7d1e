"""Where the students and the marks are in a Canvas gradebook or a Moodle worksheet.

Both systems translate their headers, so they are recognised by their shape.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from svmlab._course.errors import CourseError, suggestion
from svmlab._course.export.plain import COLUMNS
from svmlab._course.export.sheet import Row, Sheet, number, readings

Lms = Literal["canvas", "moodle"]

_CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)", re.DOTALL)
_CANVAS_ID = re.compile(r"'?(\d+|\d{1,3}(?:[,. ]\d{3})+)(?:[.,]0{1,2})?", re.ASCII)
_MOODLE_PARTICIPANT = re.compile(r"[^\d@,;|\t]+(\d+)")
_SPELT_OUT = {"ps": "ps|pset|problem set", "hw": "hw|homework"}
_EXPECTED = {
    "canvas": "a Canvas gradebook (Grades, Export), which has the columns Student and ID",
    "moodle": "a Moodle grading worksheet, which has identifiers such as Participant 123",
}


@dataclass(frozen=True)
class Roster:
    lms: Lms
    sheet: Sheet
    header: Row
    students: list[Row]
    id_column: int
    name_column: int

    def lms_id(self, row: Row) -> str:
        pattern = _CANVAS_ID if self.lms == "canvas" else _MOODLE_PARTICIPANT
        match = pattern.fullmatch(row[self.id_column])
        return re.sub(r"\D", "", match[1]).lstrip("0") if match else ""

    def aliases(self, row: Row) -> set[str]:
        """What an instructor may have called this student's folder: a name, login or address."""
        name = row[self.name_column]
        values = [name, " ".join(reversed(name.split(","))), row[self.id_column], self.lms_id(row)]
        values.append(name + self.lms_id(row))  # as intake names it, such as doejane_101
        for column, title in enumerate(self.header.values()):
            if "@" in row[column] and " " not in row[column]:
                values += [row[column], row[column].split("@")[0]]
            elif re.search(r"\b(sis|id number|username)\b", _words(title)):
                values.append(row[column])
        return {alias(value) for value in values} - {""}

    def titles(self) -> dict[int, str]:
        """The assignment columns of a Canvas gradebook."""
        matches = enumerate(map(_CANVAS_ASSIGNMENT.fullmatch, self.header.values()))
        return {column: match[1] for column, match in matches if match}

    def column_named(self, wanted: str) -> int:
        headers = self.header.values()
        for names in (dict(enumerate(headers)), self.titles()):
            found = [column for column, name in names.items() if alias(name) == alias(wanted)]
            if len(found) != 1:
                continue
            is_assignment = self.lms == "moodle" or found[0] in self.titles()
            if not is_assignment or found[0] in (self.id_column, self.name_column):
                raise CourseError(f"The column {wanted!r} does not hold marks: name another.")
            return found[0]
        choices = [headers[column] for column in self.titles()] or filter(None, headers)
        raise CourseError(f"No single column is called {wanted!r}; {suggestion(wanted, choices)}")

    def maximum(self, column: int) -> str:
        """The points possible in a column of marks, as the file spells them."""
        if self.lms == "moodle":
            maxima = _moodle_maximum(self, column)
            possible = [row[maxima] for row in self.students]
        else:
            below = self.sheet.rows[self.sheet.rows.index(self.header) + 1 :]
            possible = [row[column] for row in below if not row[self.id_column]]
        return next((text for text in possible if number(text) is not None), "")


def alias(text: str) -> str:
    """A name without the case, spaces and punctuation in which two spellings of it differ."""
    return re.sub(r"[\s_,.'()-]", "", text.casefold())


def read_roster(path: Path, lms: Lms | None) -> Roster:
    expected = _EXPECTED[lms] if lms else ", or ".join(_EXPECTED.values())
    for sheet in readings(path):
        if any(tuple(row.values()[:4]) == COLUMNS[:4] for row in sheet.rows[:1]):
            raise CourseError(f"{path} is svmlab's own export: give {expected}.")
        roster = _as_canvas(sheet) or _as_moodle(sheet)
        if roster and lms in (None, roster.lms):
            return roster
        if roster:
            raise CourseError(f"{path} comes from {roster.lms.title()}: use --format {roster.lms}.")
    raise CourseError(f"{path} lists no students that can be recognised: give {expected}.")


def is_roster(path: Path) -> bool:
    try:
        read_roster(path, None)
    except CourseError:
        return False
    return True


def canvas_column(roster: Roster, assignment: str) -> int | None:
    """The column titled with the assignment's name, or else its number, as in "Problem Set 2"."""
    name = _words(assignment)
    patterns = [f"^{re.escape(name)}$", rf"\b{re.escape(name)}\b"]
    if numbered := re.match(rf"({'|'.join(_SPELT_OUT)}) (\d+)\b", name):
        patterns.append(rf"\b({_SPELT_OUT[numbered[1]]}) 0*{numbered[2]}\b")
    for pattern in patterns:
        found = [c for c, title in roster.titles().items() if re.search(pattern, _words(title))]
        if len(found) > 1:
            choices = " or ".join(repr(roster.header[column]) for column in found)
            raise CourseError(
                f"Several columns could be {assignment}: "
                f"add --assignment {assignment} --column {choices}."
            )
        if found:
            return found[0]
    return None


def moodle_column(roster: Roster) -> int:
    """Grade: the column of marks or blanks just before Maximum Grade, the same in every row."""
    headers = [_words(title) for title in roster.header.values()]
    if headers.count("grade") == 1:
        return headers.index("grade")
    found = [
        column
        for column in range(roster.id_column + 2, len(headers))
        if _is_constant(roster, column + 1)
        and not _is_constant(roster, column + 2)
        and all(not row[column] or number(row[column]) is not None for row in roster.students)
    ]
    if len(found) != 1:
        raise CourseError("The worksheet's column of marks is unclear: name it with --column.")
    return found[0]


def _moodle_maximum(roster: Roster, marks: int) -> int:
    headers = [_words(title) for title in roster.header.values()]
    if "maximum grade" in headers:
        return headers.index("maximum grade")
    return marks + 1 if _is_constant(roster, marks + 1) else len(headers)


def _is_constant(roster: Roster, column: int) -> bool:
    values = {number(row[column]) for row in roster.students}
    return len(values) == 1 and None not in values


def _words(title: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", title.casefold()))


def _as_canvas(sheet: Sheet) -> Roster | None:
    for index, header in enumerate(sheet.rows):
        titles = [_words(title) for title in header.values()]
        has_assignments = any(map(_CANVAS_ASSIGNMENT.fullmatch, header.values()[2:]))
        if "id" in titles and (has_assignments or "student" in titles):
            id_column = titles.index("id")
        elif has_assignments and any("sis" in title.split() for title in titles):
            id_column = 1
        else:
            continue
        name_column = titles.index("student") if "student" in titles else max(id_column - 1, 0)
        students = [row for row in sheet.rows[index + 1 :] if re.search(r"\d", row[id_column])]
        if students:
            return Roster("canvas", sheet, header, students, id_column, name_column)
    return None


def _as_moodle(sheet: Sheet) -> Roster | None:
    # A title above the header fills one cell, and the header at least three.
    rows = [row for row in sheet.rows if sum(map(bool, row.values())) >= 3]
    if not rows:
        return None
    header = rows[0]
    titles = [_words(title) for title in header.values()]
    first = next(column for column, title in enumerate(header.values()) if title)
    id_column = titles.index("identifier") if "identifier" in titles else first
    name_column = titles.index("full name") if "full name" in titles else id_column + 1
    below = sheet.rows[sheet.rows.index(header) + 1 :]
    students = [row for row in below if _MOODLE_PARTICIPANT.fullmatch(row[id_column])]
    if not students or _MOODLE_PARTICIPANT.fullmatch(header[id_column]):
        return None
    return Roster("moodle", sheet, header, students, id_column, name_column)
