"""Records the library's binary interface, or checks it against the record, with libabigail.

The types come from a stub of the header. Unlike the library, it always has debug information, and
has nothing inside its handles. The library itself gives the soname and the exports.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = HERE.parents[1] / "include/libfluidfx.h"
BASELINE = HERE / "baseline.xml"

# Freestanding, the integer types do not depend on the C library.
COMPILER = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-ffreestanding", "-x", "c"]
PORTABLE = ("--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs")
ANCHOR = "type_"


class Break(Exception):
    """The interface breaks its promise. The text says how."""


def _run(*command: str | Path, text: str = "") -> str:
    english = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(command, input=text, env=english, capture_output=True, text=True)
    if done.returncode:
        raise Break(f"{done.stdout}{done.stderr}{command[0]} ended with {done.returncode}.")
    return done.stdout


def _stub(header: str) -> str:
    """Give each function an empty body, and each type a function that mentions it.

    abidiff sees only the types that functions reach, and configs hold their enums as int32_t.
    """
    source = _run(*COMPILER, "-E", "-", text=header)
    if misuse := re.search(rf"\b({'|'.join(_sized(source))})\s+\w+\s*[\[,;)(]", source):
        raise Break(f"A sized struct can grow only behind a pointer, unlike `{misuse[0]}`.")
    source = re.sub(r'(visibility\("default"\)[^;]*);', r"\1 {}", source)
    types = re.findall(r"\b((?:enum|struct|union) \w+) \{", source)
    types += re.findall(r"\} *(ffx_\w+);", source)
    return source + "".join(
        f"void {ANCHOR}{name.replace(' ', '_')}({name} *pointer) {{}}\n" for name in types
    )


def _sized(source: str) -> list[str]:
    return re.findall(r"struct (\w+) \{\s*uint32_t size;", source)


def describe(header: str, soname: str) -> str:
    """Return the interface in libabigail's XML. It refuses padding, where a field could hide."""
    with tempfile.TemporaryDirectory() as folder:
        stub = Path(folder, "stub.so")
        flags = ("-g", "-Werror=padded", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{soname}")
        _run(*COMPILER, *flags, "-", "-o", stub, text=_stub(header))
        return _run("abidw", *PORTABLE, "--no-parameter-names", "--type-id-style", "hash", stub)


def _functions(interface: ET.Element) -> set[str]:
    names = (symbol.attrib["name"] for symbol in interface.iter("elf-symbol"))
    return {name for name in names if not name.startswith(ANCHOR)}


def describe_library(header: str, library: Path) -> str:
    soname = re.findall(r"soname: \[(.*)\]", _run("readelf", "-d", library))[0]
    interface = describe(header, soname)
    exported = {
        line.split()[-1] for line in _run("nm", "-D", "--defined-only", library).splitlines()
    }
    declared = _functions(ET.fromstring(interface))
    if exported != declared:
        raise Break(
            f"Declared but not exported: {sorted(declared - exported)}\n"
            f"Exported but not declared: {sorted(exported - declared)}"
        )
    return interface


def _members(owner: ET.Element) -> dict[str, ET.Element]:
    fields = {member[0].attrib["name"]: member for member in owner.findall("data-member")}
    return fields | {value.attrib["name"]: value for value in owner.findall("enumerator")}


def _take_out_growth(old: ET.Element, new: ET.Element) -> list[str]:
    """Leave in `new` what an old program sees of each type, and return the names taken out.

    A suppression for fields at the end would also hide whatever else changed in that struct.
    """
    taken = []
    for kind in ("enum-decl", "class-decl"):
        earlier = {owner.attrib["name"]: owner for owner in old.iter(kind)}
        for owner in new.iter(kind):
            if (before := earlier.get(owner.attrib["name"])) is None:
                continue
            known = _members(before)
            added = {name: part for name, part in _members(owner).items() if name not in known}
            if kind == "class-decl":
                if list(known)[:1] != ["size"]:
                    continue
                end = int(before.attrib["size-in-bits"])
                added = {
                    name: field
                    for name, field in added.items()
                    if int(field.attrib["layout-offset-in-bits"]) >= end
                }
                if added:
                    owner.set("size-in-bits", str(end))
            for name, part in added.items():
                owner.remove(part)
                taken.append(f"{owner.attrib['name']}.{name}")
    return taken


def compare(baseline: str, interface: str) -> list[str]:
    """Raise Break, or return the names that are new since the baseline."""
    old, new = ET.fromstring(baseline), ET.fromstring(interface)
    additions = sorted(_functions(new) - _functions(old)) + _take_out_growth(old, new)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "old.xml"), Path(folder, "new.xml")]
        for path, tree in zip(paths, (old, new), strict=True):
            path.write_text(ET.tostring(tree, encoding="unicode"))
        # What abidiff calls harmless, such as a renamed field, still stops programs from compiling.
        _run("abidiff", "--no-default-suppression", "--harmless", "--no-added-syms", *paths)
    return additions


def record(interface: str, baseline: Path) -> None:
    """Under one soname the baseline can only grow, so that recording cannot hide a break."""
    if baseline.exists():
        earlier = baseline.read_text()
        if ET.fromstring(earlier).get("soname") == ET.fromstring(interface).get("soname"):
            compare(earlier, interface)
    baseline.write_text(interface)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("check", "record"))
    parser.add_argument("library", type=Path)
    arguments = parser.parse_args()
    try:
        interface = describe_library(HEADER.read_text(), arguments.library)
        if arguments.action == "record":
            record(interface, BASELINE)
        additions = compare(BASELINE.read_text(), interface)
    except Break as error:
        sys.exit(f"{error}\nabi: refused. docs/guide/install.md says what may change, and how.")
    print(f"abi: all {len(_functions(ET.fromstring(interface)))} functions agree with the baseline")
    if additions:
        print(f"abi: not guarded until `make abi-baseline`: {', '.join(additions)}")


if __name__ == "__main__":
    main()
