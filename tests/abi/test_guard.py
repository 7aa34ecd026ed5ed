"""Shows the guard altered copies of the header."""

import re
import subprocess

import guard
import pytest

HEADER = re.sub(r"\s*/\*.*?\*/", "", guard.HEADER.read_text(), flags=re.DOTALL)
# Of the functions, only those that are altered stay. That halves the time.
KEPT = "preview_clear|cloth_step|flip_step|particles_count|device_count"
HEADER = re.sub(rf"(?m)^FFX_API (?![^;]*ffx_({KEPT})\()[^;]*;", "", HEADER)
SONAME = "libfluidfx.so.7"


def append(owner, member):
    return f"}} {owner};", f"{member}\n}} {owner};"


def declare(text):
    return "typedef struct ffx_mesh ffx_mesh;", f"typedef struct ffx_mesh ffx_mesh;\n{text}"


GROWTH = append("ffx_emitter_config", "float extra;")

# What the report must name, and then replacements in the header.
BREAKS = {
    "removed function": (
        "ffx_preview_clear",
        ("FFX_API ffx_status ffx_preview_clear(ffx_preview *preview);", ""),
    ),
    "retyped parameter": ("ffx_cloth_step", ("*cloth, double dt)", "*cloth, float dt)")),
    "added parameter": ("ffx_cloth_step", ("*cloth, double dt)", "*cloth, double dt, int n)")),
    "other handle": ("ffx_flip_step", ("ffx_flip_step(ffx_flip", "ffx_flip_step(ffx_mesh")),
    "lost const": ("ffx_particles_count", ("ffx_particles_count(const ", "ffx_particles_count(")),
    "retyped result": ("ffx_device_count", ("size_t ffx_device_count", "int ffx_device_count")),
    "changed callback": ("ffx_progress_fn", ("double fraction)", "float fraction)")),
    "swapped fields": (
        "spacing",
        ("float spacing;\n    float density;", "float density;\n    float spacing;"),
    ),
    "retyped field": ("dimensions", ("int32_t dimensions;", "float dimensions;")),
    "renamed field": ("dimensions", ("int32_t dimensions;", "int32_t axes;")),
    "removed last field": ("white_speed", ("float white_speed;", "")),
    "inserted field": ("extra", ("int32_t dimensions;", "int32_t extra; int32_t dimensions;")),
    "longer array": ("driver", ("char driver[128];", "char driver[136];")),
    "growth and a retyped field": (
        "dimensions",
        append("ffx_particles_config", "float extra;"),
        ("int32_t dimensions;", "uint32_t dimensions;"),
    ),
    "growth with padding": ("padd", append("ffx_flip_config", "char extra;")),
    "nested sized struct": (
        "ffx_emitter_config nozzle",
        append("ffx_preview_style", "ffx_emitter_config nozzle;"),
    ),
    "growth of ffx_vec3": ("ffx_vec3", append("ffx_vec3", "float w, v;")),
    "growth of ffx_triangle": ("ffx_triangle", append("ffx_triangle", "uint32_t d;")),
    "changed status": ("FFX_ERROR_IO", ("FFX_ERROR_IO = 7", "FFX_ERROR_IO = 70")),
    "changed enum of a config": ("FFX_SPH_MULLER", ("FFX_SPH_MULLER = 2", "FFX_SPH_MULLER = 30")),
    "removed enumerator": ("FFX_LOOK_SPLATS", ("FFX_LOOK_SPLATS = 3,", "")),
    "inserted enumerator": (
        "FFX_LOOK_SPLATS",
        ("FFX_LOOK_SPLATS = 3,", "FFX_LOOK_FOAM, FFX_LOOK_SPLATS,"),
    ),
    "renamed enum": ("ffx_look", ("} ffx_look;", "} ffx_looks;")),
}

# The additions that must be reported, and then replacements.
ALLOWED = {
    "nothing": ([],),
    "renamed parameter": ([], ("*cloth, double dt)", "*cloth, double seconds)")),
    "new function and types": (
        ["ffx_foam"],
        declare(
            "typedef enum ffx_kind { FFX_KIND_A = 0 } ffx_kind;\n"
            "typedef struct ffx_foam_config { uint32_t size; } ffx_foam_config;\n"
            "FFX_API ffx_status ffx_foam(ffx_mesh *mesh, const ffx_foam_config *config);"
        ),
    ),
    "new enumerators": (
        ["ffx_look.FFX_LOOK_FOAM", "ffx_status.FFX_ERROR_NEW"],
        append("ffx_look", "FFX_LOOK_FOAM = 40,"),
        append("ffx_status", "FFX_ERROR_NEW = 40,"),
    ),
    "new fields at the end": (
        ["ffx_emitter_config.extra", "ffx_flip_stats.more", "ffx_flip_stats.most"],
        GROWTH,
        append("ffx_flip_stats", "double more; ffx_box most;"),
    ),
}


def altered(replacements):
    header = HEADER
    for old, new in replacements:
        assert old in header
        header = header.replace(old, new, 1)
    return guard.describe(header, SONAME)


@pytest.fixture(scope="module")
def baseline():
    return altered([])


@pytest.mark.parametrize("case", BREAKS)
def test_a_break_is_named(case, baseline):
    words, *replacements = BREAKS[case]
    with pytest.raises(guard.Break, match=words) as caught:
        guard.compare(baseline, altered(replacements))
    if case not in ("growth with padding", "nested sized struct"):
        assert re.search(r"abidiff ended with (4|12)\.$", str(caught.value))  # Not its own errors.


@pytest.mark.parametrize("case", ALLOWED)
def test_growth_is_allowed(case, baseline):
    additions, *replacements = ALLOWED[case]
    assert sorted(guard.compare(baseline, altered(replacements))) == additions


def test_another_soname_needs_another_baseline(baseline):
    with pytest.raises(guard.Break, match="SONAME changed"):
        guard.compare(baseline, guard.describe(HEADER, "libfluidfx.so.8"))


def test_a_break_is_recorded_only_under_another_soname(baseline, tmp_path):
    path = tmp_path / "baseline.xml"
    guard.record(baseline, path)
    grown = altered([GROWTH])
    guard.record(grown, path)
    with pytest.raises(guard.Break, match="extra"):
        guard.record(baseline, path)
    assert path.read_text() == grown
    guard.record(baseline.replace(SONAME, "libfluidfx.so.8"), path)
    assert "extra" not in path.read_text()


def test_the_library_gives_its_exports_but_not_its_insides(tmp_path):
    header = """#include <stdint.h>
        typedef struct ffx_pool ffx_pool;
        typedef struct ffx_pool_config { uint32_t size; } ffx_pool_config;
        __attribute__((visibility("default"))) void ffx_drain(ffx_pool *pool);"""

    def library(source):
        command = [*guard.COMPILER, "-g", "-shared", f"-Wl,-soname,{SONAME}", "-", "-o", "pool.so"]
        subprocess.run(command, input=header + source, text=True, cwd=tmp_path, check=True)
        return guard.describe_library(header, tmp_path / "pool.so")

    drain = "void ffx_drain(ffx_pool *pool) {}"
    before = library("struct ffx_pool { int a; };" + drain)
    assert guard.compare(before, library("struct ffx_pool { double b, c; };" + drain)) == []
    with pytest.raises(guard.Break, match=r"not exported: \['ffx_drain'\]"):
        library("")
    with pytest.raises(guard.Break, match=r"not declared: \['helper'\]"):
        library(drain + "int helper;")


def test_the_baseline_has_no_paths_of_a_machine():
    assert not re.search(r"='[^']*/", guard.BASELINE.read_text())
