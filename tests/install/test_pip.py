"""Installs the package by each of pip's routes, from a used checkout. `make test-pip` runs this."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FILES = (".gitignore", "LICENSE", "Makefile", "README.md", "pyproject.toml")
FOLDERS = ("include", "pkgconfig", "src")
VERSION = {"MAJOR": "7", "MINOR": "18", "PATCH": "9"}  # Only the header is told.
RELEASE = ".".join(VERSION.values())
JUNK = (
    "lib/libfluidfx.so",
    "build/release/src/core/context.o",
    "notes.txt",
    "src/core/context.c.orig",
    "src/python/fluidfx/libfluidfx.so",
    "src/python/fluidfx/libfluidfx.so.3",
)


def python(*arguments, cwd, check=True, **variables):
    """BUILD and MAKEFLAGS are as conda or an outer make might leave them."""
    environment = {"PYTHONPATH": "", "BUILD": "/dev/null/conda", "MAKEFLAGS": "-n"}
    environment = os.environ | environment | {"MAKE": f'"{HERE}/warm_make.sh"'} | variables
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done


def install(folder, *source):
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    python("-m", "pip", "install", *offline, "--target", "site", *source, cwd=folder)
    return folder / "site"


def library_in_use(site):
    """Runs the user's script. As in a virtual environment, the folder's .pth files count."""
    start = (
        f"import runpy, site; site.addsitedir('site'); runpy.run_path({str(HERE / 'user.py')!r})"
    )
    *versions, library = python("-c", start, cwd=site.parent).stdout.splitlines()
    assert versions == [RELEASE, RELEASE]
    return Path(library)


def names_in(folder, parts):
    paths = (path for part in parts for path in (folder / part).rglob("*"))
    return {
        str(p.relative_to(folder)) for p in paths if p.is_file() and "__pycache__" not in p.parts
    }


def copy_sources(folder):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    header = folder / "include/libfluidfx.h"
    header.write_text(
        re.sub(
            r"(#define FFX_VERSION_(\w+)) \d+",
            lambda m: f"{m[1]} {VERSION[m[2]]}",
            header.read_text(),
        )
    )
    return folder


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = copy_sources(tmp_path_factory.mktemp("git") / "a checkout")
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    own["GIT_CONFIG_GLOBAL"] = os.devnull
    commit = "git init -q && git add . && git -c user.name=test -c user.email= commit -qm test"
    subprocess.run(commit, shell=True, cwd=folder, env=own, check=True)
    for name in JUNK:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("stale")
    return folder


@pytest.fixture(scope="module")
def sources(checkout):
    python("-m", "hatchling", "build", cwd=checkout)
    return {
        "checkout": checkout,
        "git": f"git+{checkout.as_uri()}",
        "sdist": checkout / f"dist/fluidfx-{RELEASE}.tar.gz",
        "wheel": checkout / f"dist/fluidfx-{RELEASE}-py3-none-linux_{platform.machine()}.whl",
    }


@pytest.mark.parametrize("route", ["checkout", "git", "sdist", "wheel"])
def test_the_package_has_its_library_and_runs(route, sources, tmp_path):
    site = install(tmp_path, sources[route])
    assert library_in_use(site) == site / "fluidfx/libfluidfx.so"
    expected = names_in(ROOT / "src/python", ["fluidfx"]) | {"fluidfx/libfluidfx.so"}
    assert names_in(site, ["fluidfx"]) == expected
    assert {path.name for path in site.iterdir()} == {"fluidfx", f"fluidfx-{RELEASE}.dist-info"}


def test_the_sdist_holds_the_sources_and_no_junk(sources):
    with tarfile.open(sources["sdist"]) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names == {"PKG-INFO", *FILES, *names_in(ROOT, FOLDERS)}


def test_a_type_checker_sees_the_types(sources, tmp_path):
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        wheel.extractall(tmp_path / "site")
    shutil.copy(HERE / "user.py", tmp_path)
    python("-m", "mypy", "--strict", "user.py", cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))


def test_an_editable_install_uses_the_checkouts_library(tmp_path):
    folder = copy_sources(tmp_path / "checkout")
    site = install(tmp_path, "--editable", folder)
    assert library_in_use(site) == folder / f"lib/libfluidfx.so.{RELEASE}"


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"CC": "no-such-cc"}, "Cannot find the program `no-such-cc`. fluidfx is compiled"),
        ({"MAKE": "no-such-make"}, "Cannot find the program `no-such-make`"),
        ({"CC": "false"}, "The library did not build"),
        ({"LDFLAGS": "-Wl,--wrap=free"}, "cannot load the library"),
    ],
)
def test_a_bad_build_says_why_and_gives_no_wheel(variables, words, checkout, tmp_path):
    build = ("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    assert words in python(*build, cwd=checkout, check=False, **variables).stderr
    assert not list(tmp_path.iterdir())
