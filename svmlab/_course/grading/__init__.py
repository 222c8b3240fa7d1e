"""The grading engine. A submitted file is never run: a new notebook is built from it, and run.

A submission passes through these modules, each line's first calling on the rest:

    submission   chooses the notebook and its files    reading
    rebuild      puts the answers into the template    mending, matching, template, syntax
    marking      runs that and judges it               execution, tidy, judging
    launcher     supplies the processes that run it    sandbox, connection, kernel/
    recording    stores the marks                      gradebook, records, autograded

``batch`` is the way in. Its ``class_run`` takes a class through the steps above, on ``workers`` or
a ``cluster``, once ``verification`` has tried the solution. ``results`` reads it all back, and
``freshness`` tells whether it is out of date.

Nothing is imported here, because kernels and ``validate`` load parts of this package and must not
pay for nbgrader.
"""
