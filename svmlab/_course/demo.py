"""``svmlab demo``: the site, the released assignments and a graded sample class."""

import shutil
from pathlib import Path

from svmlab._course import terminal
from svmlab._course.book.build import build_book
from svmlab._course.commands import grade_class, release_assignments
from svmlab._course.errors import CourseError
from svmlab._course.init import init_course
from svmlab._course.layout import Course, enclosing_course
from svmlab._course.samples import SAMPLE_ASSIGNMENT, sample_notebooks

_COPY = Path("svmlab-demo")


def run_demo() -> None:
    course = enclosing_course() or enclosing_course(_COPY) or _copy_course()
    if not course.assignment_names():
        raise CourseError(f"{course.root} has no assignments: run svmlab demo in an empty folder.")
    terminal.say("1/3 Building the site", "bold")
    site = build_book(course)
    terminal.say("2/3 Releasing the assignments", "bold")
    release_assignments(course, ())
    terminal.say("3/3 Grading a sample class", "bold")
    sample_class, name = grade_sample_class(course)
    terminal.say("")
    terminal.say("Open these in a browser:", "bold")
    terminal.say(f"  The site:             {site / 'index.html'}")
    terminal.say(f"  A student's feedback: {sample_class.feedback_page('sample-partial', name)}")
    terminal.say(f"  The class report:     {sample_class.class_report(name)}")
    terminal.say(f"For code that runs in the page, run svmlab book serve in {course.root}.")


def grade_sample_class(course: Course) -> tuple[Course, str]:
    """Grade made-up submissions in a scratch course, which has a gradebook of its own."""
    names = course.assignment_names()
    name = SAMPLE_ASSIGNMENT if SAMPLE_ASSIGNMENT in names else names[0]
    scratch = Course(course.build / "sample-class")
    if scratch.root.exists():
        shutil.rmtree(scratch.root)
    shutil.copytree(course.source / name, scratch.source / name)
    shutil.copyfile(course.nbgrader_config, scratch.nbgrader_config)
    # With this, svmlab's commands can be tried in the folder without reaching the real class.
    scratch.toc.write_text("# The sample class has no book.\n", encoding="utf-8")
    for student, notebook in sample_notebooks(course, name).items():
        path = scratch.submitted / student / name / f"{name}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_bytes(notebook)
    grade_class(scratch, name)
    return scratch, name


def _copy_course() -> Course:
    terminal.say(f"This folder is not in a course, so the demo copies one to {_COPY}.")
    return init_course(_COPY)
