"""Holds the ctypes mirrors against the C compiler and the header."""

import ctypes
import importlib
import os
import pkgutil
import re
import shlex
import subprocess
from pathlib import Path

import fluidfx
from fluidfx import _native

ROOT = Path(__file__).resolve().parents[2]
COMPILER = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", f"-I{ROOT / 'include'}"]
C_TYPES = {
    ctypes.c_float: "float",
    ctypes.c_double: "double",
    ctypes.c_int32: "int32_t",
    ctypes.c_int64: "int64_t",
    ctypes.c_uint32: "uint32_t",
    ctypes.c_uint64: "uint64_t",
}


def mirrors():
    for module in pkgutil.iter_modules(fluidfx.__path__):
        importlib.import_module(f"fluidfx.{module.name}")
    return _native.Struct.__subclasses__()


def header():
    command = [*COMPILER, "-E", "-P", ROOT / "include/libfluidfx.h"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def conditions(struct):
    yield f"sizeof({struct.c_name}) == {ctypes.sizeof(struct)}"
    for name, c_type in struct._fields_:
        member = f"(({struct.c_name} *)0)->{name}"
        yield f"offsetof({struct.c_name}, {name}) == {getattr(struct, name).offset}"
        yield f"sizeof({member}) == {ctypes.sizeof(c_type)}"
        if spelled := C_TYPES.get(c_type, getattr(c_type, "c_name", None)):
            yield f"_Generic({member}, {spelled}: 1, default: 0)"


def test_layouts_are_the_compilers_and_have_no_padding():
    checks = [f'_Static_assert({c}, "");' for struct in mirrors() for c in conditions(struct)]
    done = subprocess.run(
        [*COMPILER, "-Werror=padded", "-fsyntax-only", "-x", "c", "-"],
        input="\n".join(["#include <libfluidfx.h>", *checks]),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_every_sized_struct_is_mirrored():
    sized = set(re.findall(r"struct (ffx_\w+) \{\s*uint32_t size;", header()))
    assert "ffx_particles_config" in sized
    assert sized <= {struct.c_name for struct in mirrors()}
