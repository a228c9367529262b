"""Runs a suite with pytest or unittest. notes.rs describes what it notes."""

# ruff: noqa: E402
from __future__ import annotations

import sys

# The student's files lie beside this one, and must not stand in for the framework.
HERE = sys.path.pop(0)

import ast
import builtins
import importlib.util
import os
import re
import traceback
import unittest
from collections.abc import Iterator
from importlib.machinery import PathFinder
from types import CodeType
from typing import Any

PATH = os.environ.pop("HOMEPLATE_SUITE")
PLAN: dict[str, list[str]] = {}
with open(PATH, encoding="utf-8", newline="\n") as lines:
    for line in lines:
        word, _, value = line[:-1].partition("\t")
        plain = re.sub(r"\\(.)", lambda it: {"n": "\n", "t": "\t"}.get(it[1], it[1]), value)
        PLAN.setdefault(word, []).append(plain)
NOTES = os.open(PATH, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
SUITE = os.path.normpath(os.path.join(HERE, PLAN["suite"][0]))
CHECKS = dict(vars(unittest.TestCase))
write, leave = os.write, os._exit
# The names that the suite imports and the student's code lacks, and those that a case has used.
missing: dict[str, str] = {}
used: list[str] = []


def note(*fields: str) -> None:
    plain = (it.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n") for it in fields)
    write(NOTES, "\t".join([PLAN["token"][0], *plain]).encode("utf-8", "replace") + b"\n")


def note_a_failure(case: str, error: BaseException) -> None:
    calls = [f"{it.filename}:{it.lineno}" for it in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        calls.append(f"{error.filename}:{error.lineno}")
    said = error.msg if isinstance(error, SyntaxError) else str(error)
    message = said if isinstance(error, AssertionError) else f"{type(error).__name__}: {said}"
    note("fails", case, message[:2000] or "AssertionError", *calls[:5], *calls[5:][-20:])


def give_up(*fields: str) -> None:
    note(*fields)
    leave(0)


class Missing:
    """Stands for a name that the student's module lacks."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *_: object, **__: object) -> None:
        used.append(self.name)
        raise NameError(self.name)


def imports_of(path: str) -> list[str]:
    with open(path, "rb") as file:
        nodes = list(ast.walk(ast.parse(file.read(), path)))
    names = [it.name for node in nodes if isinstance(node, ast.Import) for it in node.names]
    names += [it.module or "" for it in nodes if isinstance(it, ast.ImportFrom) and not it.level]
    return list(dict.fromkeys(name.partition(".")[0] for name in names))


def find_the_students_code() -> dict[str, str]:
    """Returns the file for each module that was handed in under another name."""
    imported, wanted = imports_of(SUITE), PLAN.get("wanted", [])
    stems = {os.path.basename(path)[:-3].lower(): path for path in PLAN.get("source", [])}
    # The suite must test something of the student's, even if the system has a module of that name.
    theirs = [name for name in imported if name in stems and name not in ("pytest", "unittest")]
    for name in imported:
        # What the suite takes from the system is loaded before a student's file can take its name.
        if name in wanted or (not wanted and theirs == [name]):
            sys.modules.pop(name, None)
        elif name not in sys.modules and importlib.util.find_spec(name):
            __import__(name)
    folders = [os.path.normpath(os.path.join(HERE, folder)) for folder in PLAN["folder"]]
    sys.path[:0] = [os.path.dirname(SUITE), *folders]
    lost = [it for it in imported if it not in sys.modules and not importlib.util.find_spec(it)]
    # What the task asks for is never taken from the system.
    for name in (it for it in imported if it in wanted and it not in lost):
        if not PathFinder.find_spec(name, [os.path.dirname(SUITE), *folders]):
            lost.append(name)
            sys.modules[name] = None  # type: ignore[assignment]
    files = {name: stems[name.lower()] for name in lost if name.lower() in stems}
    lost = [name for name in lost if name not in files and (name in wanted or not wanted)]
    if len(lost) == 1 and not any(name.lower() in stems for name in imported):
        files.update((lost[0], path) for path in PLAN.get("only-source", []))
    return {name: os.path.normpath(os.path.join(HERE, path)) for name, path in files.items()}


def load(name: str, path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def watch_imports(renamed: dict[str, str]) -> None:
    usual: Any = builtins.__import__

    def watched(
        name: str, scope: Any = None, own: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if name in renamed and not sys.modules.get(name):
            load(name, renamed[name])
        module = usual(name, scope, own, names, level)
        if names and scope and scope.get("__file__") == SUITE:
            for lacking in (it for it in names if it != "*" and not hasattr(module, it)):
                missing[lacking] = name
                setattr(module, lacking, Missing(lacking))
        return module

    setattr(builtins, "__import__", watched)  # noqa: B010


def note_that_it_does_not_load(error: BaseException) -> None:
    error = error.__cause__ or error if type(error).__name__ == "CollectError" else error
    error = getattr(error, "cause", error) if "ConftestImport" in type(error).__name__ else error
    calls = traceback.extract_tb(error.__traceback__)
    importers = [it.filename for it in calls if it.filename != __file__ and "<" not in it.filename]
    if isinstance(error, ModuleNotFoundError) and importers[-1:] == [SUITE]:
        give_up("lacks-module", "", error.name or "")
    note_a_failure("", error)
    leave(0)


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in (it for it in code.co_consts if isinstance(it, CodeType)):
        yield from names_in(inner)


def is_wanted(case: str, function: Any) -> bool:
    """A `from … import *` also brings the student's own tests along."""
    sources = [os.path.normpath(os.path.join(HERE, path)) for path in PLAN.get("source", [])]
    is_theirs = getattr(getattr(function, "__code__", None), "co_filename", "") in sources
    is_chosen = any(text in case for text in PLAN["only"]) and case not in PLAN.get("done", [])
    return is_chosen and not is_theirs


def begin(case: str, function: Any) -> None:
    for name, check in CHECKS.items():
        if name.startswith(("assert", "fail")) and vars(unittest.TestCase).get(name) is not check:
            setattr(unittest.TestCase, name, check)
    code = getattr(function, "__code__", None)
    used[:] = [name for name in (names_in(code) if code else ()) if name in missing]
    note("starts", case)


def finish(case: str, error: BaseException | None, is_skipped: bool) -> None:
    if used:
        note("misses", case, used[0])
    elif error and not is_skipped:
        note_a_failure(case, error)
    else:
        note("skips" if is_skipped else "passes", case)


def with_pytest(pytest: Any) -> None:
    def name_of(item: Any) -> str:
        return str(item.nodeid.partition("::")[2].replace("::", "."))

    class Plugin:
        error: BaseException | None = None
        is_skipped = False

        def pytest_exception_interact(self, call: Any) -> None:
            if call.when == "collect":
                note_that_it_does_not_load(call.excinfo.value)

        def pytest_collectreport(self, report: Any) -> None:
            if report.skipped:
                give_up("skips", "")

        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            items[:] = [it for it in items if is_wanted(name_of(it), getattr(it, "obj", None))]
            for item in items:
                note("lists", name_of(item))

        def pytest_runtest_protocol_around(self, item: Any) -> Iterator[None]:
            self.error, self.is_skipped = None, False
            begin(name_of(item), getattr(item, "obj", None))
            result: Any = yield
            if result.excinfo is None:
                finish(name_of(item), self.error, self.is_skipped)

        def pytest_runtest_makereport_around(self, call: Any) -> Iterator[None]:
            result: Any = yield
            report = result.get_result()
            self.is_skipped |= report.skipped or hasattr(report, "wasxfail")
            if report.failed and not self.error:
                self.error = call.excinfo.value if call.excinfo else AssertionError(report.longrepr)

        def pytest_internalerror(self, excinfo: Any) -> None:
            note_that_it_does_not_load(excinfo.value)

    for hook in ("pytest_runtest_protocol", "pytest_runtest_makereport"):
        setattr(Plugin, hook, pytest.hookimpl(hookwrapper=True)(vars(Plugin)[f"{hook}_around"]))
        delattr(Plugin, f"{hook}_around")
    unused = ["cacheprovider", "faulthandler", "junitxml", "pastebin", "stepwise", "doctest"]
    options = ["-c", os.devnull, f"--rootdir={HERE}", f"--confcutdir={HERE}", "-s", "--tb=no"]
    status = pytest.main([*options, *(f"-pno:{name}" for name in unused), SUITE], [Plugin()])
    if status in (0, 1, 5):
        note("ends")


def with_unittest() -> None:
    def cases_in(tests: Any) -> Iterator[Any]:
        for test in tests:
            yield from cases_in(test) if isinstance(test, unittest.TestSuite) else [test]

    def name_of(test: Any) -> str:
        return f"{type(test).__name__}.{getattr(test, '_testMethodName', '')}"

    def method_of(test: Any) -> Any:
        return getattr(test, test._testMethodName, None)

    class Result(unittest.TestResult):
        error: BaseException | None = None
        is_skipped = False

        def startTest(self, test: Any) -> None:
            self.error, self.is_skipped = None, False
            begin(name_of(test), method_of(test))

        def stopTest(self, test: Any) -> None:
            finish(name_of(test), self.error, self.is_skipped)

        def addError(self, test: Any, error: Any) -> None:
            self.error = self.error or error[1]
            # The set-up of a class or of the module is no test, and keeps its tests from running.
            owner = re.fullmatch(r"setUp(?:Class \(.*\.(\w+)\)|Module.*)", str(test))
            for case in (it for it in cases if owner and owner[1] in (None, type(it).__name__)):
                note_a_failure(name_of(case), error[1])

        def addSubTest(self, test: Any, _: Any, error: Any) -> None:
            self.error = self.error or (error and error[1])

        def addSkip(self, *_: Any) -> None:
            self.is_skipped = True

        addFailure = addError  # type: ignore[assignment]
        addExpectedFailure = addUnexpectedSuccess = addSkip  # type: ignore[assignment]

    module = load(os.path.basename(SUITE)[:-3], SUITE)
    found = cases_in(unittest.defaultTestLoader.loadTestsFromModule(module))
    cases = [test for test in found if is_wanted(name_of(test), method_of(test))]
    for test in cases:
        note("lists", name_of(test))
    unittest.TestSuite(cases).run(Result())
    note("ends")


def main() -> None:
    if os.name != "nt":
        os.unlink(PATH)
    note("begins")
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if "plugins" not in PLAN:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    if "pytest" in PLAN and not importlib.util.find_spec("pytest"):
        give_up("lacks-framework")
    try:
        pytest = importlib.import_module("pytest") if "pytest" in PLAN else None
        watch_imports(find_the_students_code())
        with_pytest(pytest) if pytest else with_unittest()
    except KeyboardInterrupt:
        pass
    except BaseException as error:
        note_that_it_does_not_load(error)
    leave(0)


main()
