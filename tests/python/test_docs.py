"""The manual's first programs run as printed, and its links and names lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fluidfx as fx

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Where the first program of start-c.md takes the page's later blocks.
MORE = "    /* The later blocks go here. */\n"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return [code for kind, code in FENCE.findall(page.read_text()) if kind == language]


def run(folder, *command):
    # Scenes this small gain nothing from threads.
    env = os.environ | {"LD_LIBRARY_PATH": str(ROOT / "lib"), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def run_python(folder, source):
    return run(folder, sys.executable, "-W", "error", "-c", source)


def run_c(folder, source):
    (folder / "main.c").write_text(source)
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
    library = [f"-I{ROOT / 'include'}", f"-L{ROOT / 'lib'}", "-lfluidfx"]
    run(folder, *os.environ.get("CC", "cc").split(), *strict, "main.c", *library)
    return run(folder, "./a.out")


def assert_prints(page, output):
    """A number after "about" may be a tenth off: a splash amplifies each processor's rounding."""
    rough = re.compile(r"(?<=about )-?[\d.]+")
    promised = "".join(blocks(page, "text"))
    assert rough.sub("", output) == rough.sub("", promised)
    found, expected = ([float(n) for n in rough.findall(text)] for text in (output, promised))
    assert found == pytest.approx(expected, rel=0.1)


def assert_holds_the_dams_water(path):
    mesh = fx.Mesh.read(path)
    volume = np.linalg.det(mesh.vertices[mesh.triangles].astype(float)).sum() / 6
    assert volume == pytest.approx(0.4 * 0.5 * 0.5, rel=0.05)


def test_getting_started_in_python(tmp_path):
    page = ROOT / "docs/guide/start-python.md"
    assert_prints(page, run_python(tmp_path, "".join(blocks(page, "python"))))
    assert_holds_the_dams_water(tmp_path / "dam.ply")
    assert all((tmp_path / f).read_bytes().startswith(b"\x89PNG") for f in ("dam.png", "cloth.png"))


def test_getting_started_in_c(tmp_path):
    page = ROOT / "docs/guide/start-c.md"
    first, *later = blocks(page, "c")
    assert MORE in first
    assert_prints(page, run_c(tmp_path, first.replace(MORE, "".join(later))))
    assert_holds_the_dams_water(tmp_path / "dam.ply")
    pixels = (tmp_path / "dam.ppm").read_bytes().removeprefix(b"P6 640 360 255\n")
    red, _, blue = np.frombuffer(pixels, np.uint8).reshape(360 * 640, 3).T.astype(int)
    assert 0.05 < np.mean(blue > red + 40) < 0.5


def test_the_readmes_c_program(tmp_path):
    (program,) = blocks(README, "c")
    assert run_c(tmp_path, program) == ""


def test_the_readmes_python_script(tmp_path):
    output = run_python(tmp_path, "".join(blocks(README, "python")))
    x, y, z = map(float, output.strip("[] \n").split())
    # The cubic metre has left its corner, and lies no lower than a level pool would.
    assert 1 < x < 3
    assert 1 / 6 < y < 0.5
    assert z == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("name", ["liquid", "colliders", "cloth", "liquid-and-cloth", "surfaces"])
def test_a_guides_blocks_run_as_one_script(tmp_path, name):
    run_python(tmp_path, "".join(blocks(ROOT / f"docs/guide/{name}.md", "python")))


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@each_page
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_named_files_exist(page):
    for path in re.findall(r"`((?:src|tests|examples|include)/[\w./*]+)`", prose(page)):
        assert list(ROOT.glob(path.replace("NAME", "*"))), path


def test_the_index_links_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / link for link in re.findall(r"\]\(([^)#]+)", prose(index))}
    assert set(PAGES) - linked == {README, index}


@each_page
def test_github_can_show_the_equations(page):
    """GitHub reads the Markdown first, which takes a backslash off punctuation."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    assert text.count("$") % 2 == 0
    for equation in re.findall(r"\$\$?([^$]+)\$\$?", text):
        assert not re.search(r"\\[^a-zA-Z]|[<>*|]", equation), equation
        assert equation.count("{") == equation.count("}"), equation


def names_in(regex, *globs):
    paths = (path for pattern in globs for path in ROOT.glob(pattern))
    return set(re.findall(regex, "".join(path.read_text() for path in paths)))


PUBLIC = names_in(r"\w+", "include/*.h")
INTERNAL = names_in(r"\w+", "src/**/*.[ch]", "src/**/*.cl*", "src/**/*.mk")
# Of the environment and of the build.
VARIABLES = names_in(r'"(FFX_\w+)"', "src/**/*.c", "tests/**/*.c") | names_in(
    r"FFX_\w+", "Makefile", "tests/*/*.mk"
)


@each_page
def test_names_exist(page):
    known = PUBLIC | VARIABLES | (INTERNAL if page.parent.name == "contributing" else set())
    for name in re.findall(r"\b(?:ffx|FFX)_\w+", page.read_text()):
        # A name that ends with an underscore stands for a family.
        family = name.endswith("_") and any(other.startswith(name) for other in known)
        assert name in known or family, name
    for name in re.findall(r"\bfx\.([\w.]*\w)", page.read_text()):
        owner, _, member = name.partition(".")
        assert hasattr(fx, owner), name
        assert not member or hasattr(getattr(fx, owner), member), name


def test_the_recipes_name_functions_that_exist():
    for name in re.findall(r"`(\w+)`", prose(ROOT / "docs/contributing/extending.md")):
        assert name in INTERNAL | PUBLIC, name
