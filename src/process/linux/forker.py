"""A started Python that makes fresh copies of itself. forker.rs is the other side.

It never sees an order, and so no submission. A copy takes one order, confines itself, and only
then opens the program's file.
"""

from __future__ import annotations

import _imp
import _socket
import _thread
import atexit
import ctypes
import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Callable

PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
LANDLOCK_RESTRICT_SELF, SIGKILL = 446, 9
LARGEST_ORDER = 1 << 16
# The C library and the interpreter, with the lock on the interpreter kept.
native = ctypes.PyDLL(None)
prctl, syscall, ioctl = native.prctl, native.syscall, native.ioctl
word, fork, fflush = ctypes.c_ulong, os.fork, native.fflush
# The hash of the latest source, and then its code, which a copy reads only for the same source.
latest_code, salt = native.memfd_create(b"code", 1), int.from_bytes(os.urandom(3), "big")


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def confine(terminal: int, files: int, instructions: bytes, take_terminal: int) -> bool:
    os.setsid()
    calls = ctypes.byref(Filter(len(instructions) // 8, instructions))
    return not (
        ioctl(terminal, word(take_terminal), word(0))
        or prctl(PR_SET_PDEATHSIG, word(SIGKILL))
        or syscall(word(LANDLOCK_RESTRICT_SELF), word(files), word(0))
        or prctl(PR_SET_SECCOMP, word(SECCOMP_MODE_FILTER), calls)
    )


def take_order() -> list[str]:
    """Makes this process what the order describes, and returns its command."""
    line = _socket.socket(fileno=os.dup(1))
    line.send(b"%d" % os.getpid())
    order, attached, _, _ = line.recvmsg(LARGEST_ORDER, 64)
    if not order:
        os._exit(0)
    terminal, files = memoryview(attached[0][2]).cast("i")
    instructions, take_terminal, folder, count, *rest = order.decode().split("\0")
    is_confined = confine(terminal, files, bytes.fromhex(instructions), int(take_terminal))
    os.chdir(folder)
    for stream in range(3):
        os.dup2(terminal, stream)
    os.close(terminal)
    os.close(files)
    line.send(b"%d" % is_confined)
    line.close()
    if not is_confined:
        os._exit(1)
    for name, _, value in (entry.partition("=") for entry in rest[int(count) :]):
        os.environ[name] = value
    return rest[: int(count)]


def shadows_a_module(folder: str) -> bool:
    """Whether a fresh start might import a file from here in place of a module that is loaded."""
    try:
        return any(name.partition(".")[0] in sys.modules for name in os.listdir(folder))
    except OSError:
        return True


def code_of(path: str) -> CodeType | None:
    """`None` where Python's own reading of the file may have something to say."""
    try:
        with open(path, "rb", 0) as file:
            source = file.read()
        key = _imp.source_hash(salt, source)
        if os.pread(latest_code, len(key), 0) != key:
            source.decode()
            compiled = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
            os.ftruncate(latest_code, 0)
            os.pwrite(latest_code, compiled, len(key))
            os.pwrite(latest_code, key, 0)
        length = os.lseek(latest_code, 0, os.SEEK_END)
        code: CodeType = marshal.loads(os.pread(latest_code, length, len(key)))
        vars(_imp)["_fix_co_filename"](code, path)
        return code if sys.warnoptions == ["ignore"] else None
    except Exception:
        return None
    finally:
        os.close(latest_code)


def status_of(code: CodeType, names: dict[str, object]) -> int:
    try:
        exec(code, names)
        return 0
    except SystemExit as error:
        if error.code is None or (isinstance(error.code, int) and 0 <= error.code < 256):
            return int(error.code or 0)
        raise
    except BaseException as error:
        uncaught = error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
    sys.excepthook(type(uncaught), uncaught, uncaught.__traceback__)
    return 1


def leave_if_nothing_is_left(status: int, descriptors: int) -> None:
    """Taking the interpreter apart costs half a run, and shows only in files and destructors."""
    if _thread._count():
        return
    atexit._run_exitfuncs()
    if any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        return
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            stream.flush()  # type: ignore[union-attr]
        if len(os.listdir("/proc/self/fd")) <= descriptors:
            fflush(None)
            os._exit(status)
    except Exception:
        return


def run(command: list[str], pin: Callable[[], bool] | None) -> int:
    """As `python FILE` does."""
    path = os.path.join(os.getcwd(), command[1])
    is_plain = "/" not in command[1] and not os.path.islink(path)
    folder = os.getcwd() if is_plain else os.path.dirname(os.path.realpath(path))
    code = None if shadows_a_module(folder) else code_of(path)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if not code or (pin and ("HOMEPLATE_PINS" not in os.environ or not pin())):
        os.execv(command[0], command)
    sys.argv = command[1:]
    vars(sys)["orig_argv"] = command
    sys.path.insert(0, folder)
    # All that is made from here on is the program's, its globals above all.
    gc.freeze()
    main = sys.modules["__main__"] = type(sys)("__main__")
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", path)
    vars(main).update(__annotations__={}, __builtins__=sys.modules["builtins"])
    vars(main).update(__file__=path, __cached__=None, __loader__=loader)
    status = status_of(code, vars(main))
    # The three streams, the listing's own, and the kit's file.
    leave_if_nothing_is_left(status, 4 + bool(pin))
    return status


def serve() -> None:
    """Returns in each copy. The next is made while one runs, and then that one's end is told."""
    gc.freeze()
    spare = fork()
    while spare:
        if not os.read(0, 1):
            os._exit(0)
        running, spare = spare, fork()
        if spare:
            os.write(0, b"%d" % os.waitpid(running, 0)[1])


sys.path.remove("")
for module in ("random", "_datetime", "select", *sys.argv[1:]):
    __import__(module)
prepare = getattr(sys.modules.get("sitecustomize"), "prepare_for_forks", None)
pin_a_fork = prepare and prepare()
serve()
sys.exit(run(take_order(), pin_a_fork))
