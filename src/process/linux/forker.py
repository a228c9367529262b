"""A started Python that makes fresh copies of itself. forker.rs is the other side.

It never sees an order, and so no submission. A copy takes one order, confines itself, and only
then opens the program's file.
"""

from __future__ import annotations

import _socket
import ctypes
import gc
import os
import sys

PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
LANDLOCK_RESTRICT_SELF, SIGKILL = 446, 9
LARGEST_ORDER = 1 << 16
# The C library and the interpreter, with the lock on the interpreter kept.
native = ctypes.PyDLL(None)
native.fopen.restype = ctypes.c_void_p
prctl, syscall, ioctl, fopen = native.prctl, native.syscall, native.ioctl, native.fopen
run_file = native.PyRun_SimpleFileExFlags
word = ctypes.c_ulong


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


def run(command: list[str]) -> int:
    """As `python FILE` does."""
    path = os.path.join(os.getcwd(), command[1])
    folder = os.path.dirname(os.path.realpath(path))
    source = fopen(os.fsencode(path), b"rbe")
    if not source or shadows_a_module(folder):
        os.execv(command[0], command)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.argv = command[1:]
    vars(sys)["orig_argv"] = command
    sys.path.insert(0, folder)
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update(__annotations__={}, __builtins__=sys.modules["builtins"])
    if "HOMEPLATE_PINS" in os.environ:
        sys.modules["sitecustomize"].pin(is_a_fork=True)
    return 1 if run_file(ctypes.c_void_p(source), os.fsencode(path), 1, None) else 0


def serve() -> None:
    """Returns in each copy. A copy's parent leaves at once, so that the supervisor adopts it."""
    sys.path.remove("")
    for name in ("random", "_datetime", "atexit", "select"):
        __import__(name)
    gc.freeze()
    while os.read(0, 1):
        parent = os.fork()
        if parent == 0 and os.fork() == 0:
            return
        if parent == 0:
            os._exit(0)
        os.waitpid(parent, 0)
        os.write(0, b"1")
    os._exit(0)


serve()
sys.exit(run(take_order()))
