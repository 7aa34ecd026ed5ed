"""Hatchling's hooks: the version comes from the header, and the library from make."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

LIBRARY = "lib/libfluidfx.so"
NEEDS = (
    "fluidfx is compiled as it is installed. That needs Linux, GNU make, and GCC or Clang with "
    "OpenMP: on Debian or Ubuntu, `apt install build-essential`. CC and MAKE can name others."
)


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        header = Path(self.root, "include/libfluidfx.h").read_text(encoding="utf-8")
        parts = dict(re.findall(r"^#define FFX_VERSION_(\w+) (\d+)", header, re.MULTILINE))
        metadata["version"] = "{MAJOR}.{MINOR}.{PATCH}".format(**parts)


def _program(variable: str, default: str) -> list[str]:
    command = shlex.split(os.environ.get(variable, default))
    if not (command and shutil.which(command[0])):
        sys.exit(f"Cannot find the program `{shlex.join(command)}`. {NEEDS}")
    return command


def _make_library(folder: Path) -> None:
    make = _program("MAKE", "make")
    _program("CC", "cc")
    # An outer make's options and the environment's paths, such as conda's BUILD, are not for us.
    foreign = ("MAKEFLAGS", "GNUMAKEFLAGS", "MAKELEVEL", "BUILD", "OUT", "QUICK")
    environment = {name: value for name, value in os.environ.items() if name not in foreign}
    environment.setdefault("CFLAGS", "-O2")
    if subprocess.run([*make, LIBRARY], cwd=folder, env=environment).returncode:
        sys.exit(f"The library did not build; the cause is above. {NEEDS}")

    # The wheel is tagged for this machine, which rules out a cross compiler or a sanitizer.
    load = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).ffx_version"
    if subprocess.run([sys.executable, "-c", load, folder / LIBRARY]).returncode:
        sys.exit(
            "This Python cannot load the library that was built. Check CC, CFLAGS and LDFLAGS."
        )


class Library(BuildHookInterface):  # type: ignore[type-arg]  # Their number varies by release.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            _make_library(Path(self.root))  # The package finds it there, after each later make too.
            return

        # Make cannot tell that the checkout's objects came from other flags or another compiler,
        # so a wheel starts from none. Links keep every path relative, and so free of spaces.
        self._scratch = tempfile.TemporaryDirectory(prefix="fluidfx-")
        folder = Path(self._scratch.name)
        for name in ("Makefile", "include", "src"):
            (folder / name).symlink_to(Path(self.root, name))
        _make_library(folder)

        build_data["force_include"][str(folder / LIBRARY)] = "fluidfx/libfluidfx.so"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
