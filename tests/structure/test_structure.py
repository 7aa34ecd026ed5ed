"""The rules that keep the source in layers. docs/contributing/architecture.md explains them."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SRC = ROOT / "src"

# A module may use those on earlier rows, and none on its own.
LAYERS = [
    ["platform"],
    ["core"],
    ["math"],
    ["exec"],
    ["storage"],
    ["geometry"],
    ["bodies"],
    ["spatial"],
    ["grid"],
    ["particles"],
    ["contact"],
    ["flip", "sph", "cloth", "turbulence"],
    ["coupling", "mesher", "io", "preview"],
]
LAYER_OF = {module: number for number, row in enumerate(LAYERS) for module in row}
MOST_FILES = 25

# What any C11 compiler has, and the processors' intrinsics.
PORTABLE_HEADERS = {
    *("arm_neon.h", "emmintrin.h", "immintrin.h", "libfluidfx.h"),
    *("errno.h", "float.h", "inttypes.h", "limits.h", "math.h", "stdarg.h", "stdatomic.h"),
    *("stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h"),
}
OPENMP_FILE = "exec/openmp.c"

CODE = {
    path.relative_to(SRC).as_posix(): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
    for path in sorted(SRC.rglob("*"))
    if path.suffix in {".c", ".h", ".cl", ".clh"}
}


def module_of(name):
    return name.split("/")[0]


def may_use(user, used):
    return user == used or LAYER_OF[used] < LAYER_OF[user]


def test_every_module_has_a_layer():
    assert {module_of(name) for name in CODE} == set(LAYER_OF)


def test_no_module_includes_upwards():
    upwards = [
        (name, header)
        for name, code in CODE.items()
        for header in re.findall(r'#include "(.+)"', code)
        if not may_use(module_of(name), module_of(header))
    ]
    assert upwards == []


def test_no_module_calls_upwards():
    home = {
        function: module_of(name)
        for name, code in CODE.items()
        for function in re.findall(
            r"^(?!static)\w[\w *]*?(ffx_\w+)\)?\([^;{}]*\)\n\{",
            code.replace("FFX_SIMD_FUNCTION(", ""),
            re.MULTILINE,
        )
    }
    assert home["ffx_flip_step"] == "flip"
    upwards = {
        (name, word)
        for name, code in CODE.items()
        for word in re.findall(r"\bffx_\w+", code)
        if word in home and not may_use(module_of(name), home[word])
    }
    assert sorted(upwards) == []


def test_only_platform_includes_system_headers():
    strays = [
        (name, header)
        for name, code in CODE.items()
        for header in re.findall(r"#include <(.+)>", code)
        if module_of(name) != "platform" and header not in PORTABLE_HEADERS
    ]
    assert strays == [(OPENMP_FILE, "omp.h")]


def test_openmp_is_in_one_file():
    spelt = re.compile(r"\bomp_\w+\(|\bomp (?!simd)")
    assert [name for name, code in CODE.items() if spelt.search(code)] == [OPENMP_FILE]


def test_no_folder_is_crowded():
    listing = subprocess.run(
        ["git", "ls-files"], cwd=ROOT, capture_output=True, text=True, check=False
    )
    if listing.returncode != 0:
        pytest.skip("not a git checkout")
    folders = [Path(name).parent.as_posix() for name in listing.stdout.splitlines()]
    assert {name for name in folders if folders.count(name) > MOST_FILES} == set()
