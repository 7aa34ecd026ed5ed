"""PNG files and the demo. libpng reads the pictures back."""

import ctypes
import ctypes.util
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fluidfx as fx

DEMO = [sys.executable, "-m", "fluidfx", "--spacing", "0.1"]


class PngImage(ctypes.Structure):
    _fields_ = (
        ("opaque", ctypes.c_void_p),
        *((name, ctypes.c_uint32) for name in ("version", "width", "height", "format")),
        *((name, ctypes.c_uint32) for name in ("flags", "colormap_entries", "warning_or_error")),
        ("message", ctypes.c_char * 64),
    )


def decode(data):
    libpng = ctypes.CDLL(ctypes.util.find_library("png"))
    image = PngImage(version=1)
    assert libpng.png_image_begin_read_from_memory(
        ctypes.byref(image), data, ctypes.c_size_t(len(data))
    ), image.message
    image.format = 3  # PNG_FORMAT_RGBA
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    libpng.png_image_finish_read(ctypes.byref(image), None, pixels.ctypes, 0, None)
    assert not image.warning_or_error, image.message
    return pixels


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("size", [(1, 1), (37, 20)])
def test_a_notebook_and_a_file_get_the_pixels(size):
    preview = fx.Preview(width=size[0], height=size[1])
    preview.draw_shape(fx.Shape.sphere((0.2, 0.3, 0), 0.6), (0.9, 0.1, 0.4))
    assert np.array_equal(decode(preview._repr_png_()), preview.pixels)
    preview.write("ball.PNG")
    assert Path("ball.PNG").read_bytes() == preview._repr_png_()


@pytest.mark.parametrize(("path", "status"), [("a.jpg", "argument"), ("missing/a.png", "io")])
def test_a_bad_path_is_named(path, status):
    with pytest.raises(fx.Error, match=path) as caught:
        fx.Preview(width=2, height=2).write(path)
    assert caught.value.status == status
    assert not os.listdir()


def test_the_demo_leaves_a_picture_and_a_short_log():
    done = subprocess.run([*DEMO, "--frames", "8"], capture_output=True, check=True)
    picture = Path("fluidfx_demo.png").resolve()
    assert done.stdout == f"The picture is {picture}\n".encode()
    assert b"\r" not in done.stderr
    assert [line.split()[-3] for line in done.stderr.splitlines()[1:]] == [b"2", b"4", b"6", b"8"]
    red, _, blue, _ = decode(picture.read_bytes()).astype(int).transpose(2, 0, 1)
    water, pillar = np.nonzero(blue > red + 60)[1], np.nonzero(red > blue + 60)[1]
    assert min(len(water), len(pillar)) > 5000
    assert water.mean() < pillar.min()


def test_a_terminal_gets_a_bar_and_ctrl_c_stops_it():
    screen, terminal = pty.openpty()
    # A shell starts background jobs with SIGINT ignored, and the demo would inherit that.
    with subprocess.Popen(
        [*DEMO, "--frames", "100000"],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        os.close(terminal)
        shown = b""
        while b"frame 2 of" not in shown:
            shown += os.read(screen, 4096)
        demo.send_signal(signal.SIGINT)
        while not shown.endswith(b"fluidfx: interrupted\r\n"):
            shown += os.read(screen, 4096)
    os.close(screen)
    assert demo.returncode == 130
    assert shown.count(b"\n") == 3  # The title, the bar and the farewell.
    assert not os.listdir()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--frames", "0"], "--frames is 0"),
        (["--spacing", "-1"], "spacing is -1"),
        (["--spacing", "9"], "no water"),
        (["missing/a.png"], "folder that exists"),
    ],
)
def test_the_demo_names_a_bad_argument(arguments, words):
    done = subprocess.run([*DEMO, *arguments], capture_output=True, text=True)
    assert done.returncode != 0
    assert words in done.stderr
    assert "Traceback" not in done.stderr
