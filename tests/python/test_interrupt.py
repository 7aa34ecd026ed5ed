"""Real signals, in processes of their own, during calls that would take far longer."""

import signal
import subprocess
import sys

SCENE = """
import ctypes, signal, threading, time
import numpy as np
import fluidfx as fx

def scene(context):
    tank = {"domain": ((0, 0, 0), (0.3, 0.3, 0.3)), "context": context}
    water = fx.Particles(context=context)
    water.fill(fx.Shape.box((0, 0, 0), (0.1, 0.1, 0.1)))
    cloth = fx.Cloth(fx.Mesh.grid((0, 0.2, 0), (0.2, 0, 0), (0, 0, 0.2), 48, 48), context=context)
    cloth.pin([0])
    coupling = fx.Coupling(context=context)
    coupling.add_cloth(cloth)
    return water, fx.Flip(**tank), fx.Sph(**tank), cloth, coupling, fx.Turbulence(**tank)
"""

# A thread asks the test for the signal once the call has used some processor time.
INTERRUPTED = """
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
clock = time.pthread_getcpuclockid(threading.get_ident())

def ask(start):
    while time.clock_gettime(clock) < start + 0.02:
        time.sleep(0.005)
    print("now", flush=True)

def interrupt(call, *given, **named):
    threading.Thread(target=ask, args=(time.clock_gettime(clock),)).start()
    try:
        call(*given, **named)
    except KeyboardInterrupt:
        print(fx._native._last_error().decode().partition(" cancelled")[0], flush=True)

water, flip, _, cloth, *_ = scene(None)
interrupt(flip.step, water, 500)
interrupt(cloth.step, 20)
corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
rock = fx.Mesh(corners, [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
interrupt(fx.Shape.mesh, rock, resolution=512)

water, flip, sph, cloth, coupling, waves = scene(fx.Context(progress_interval=0.01))
interrupt(coupling.step, sph, water, 20)
interrupt(coupling.step_cloth, 20)
interrupt(waves.step, water, 5000)

water, flip, sph, *_ = scene(fx.Context(progress=lambda done: False))
interrupt(sph.step, water, 500)
assert 0 < sph.stats.advanced < 500
sph.step(water, 0.01)
assert sph.stats.advanced == 0.01 and np.isfinite(water.positions).all() and len(water) == 125
"""

OTHER_SIGNALS = """
water, flip, *_ = scene(fx.Context(progress_interval=0.001))
heard = []

def handle(*_):
    heard.append(1)
    if len(heard) == 3:
        signal.setitimer(signal.ITIMER_REAL, 0)
        raise TimeoutError

signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
try:
    flip.step(water, 500)
except TimeoutError:
    print("timed out")
"""

# With no interval, the signals fall in C, at the callback's entry and inside it.
AT_ANY_MOMENT = """
import sys
water, flip, *_ = scene(fx.Context(progress=lambda done: sum(range(3000)) < 0))
hook = sys.unraisablehook

def handle(*_):
    raise TimeoutError

signal.signal(signal.SIGALRM, handle)
for attempt in range(200):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002 + attempt * 1e-5)
        flip.step(water, 500)
        print("lost")
    except TimeoutError:
        pass
print(sys.unraisablehook is hook)
"""

MEDDLING = """
water, flip, *_ = scene(fx.Context(progress_interval=0.001))
signal.signal(signal.SIGALRM, lambda *_: water.add(np.full((5000, 3), 0.2)))
signal.setitimer(signal.ITIMER_REAL, 0.05)
try:
    flip.step(water, 500)
except fx.Error as error:
    print("cannot use this Particles" in str(error), len(water))
"""

# The C library's last handler keeps the process alive after the interpreter is gone.
DAEMON = """
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(300_000), None)
water, flip, *_ = scene(None)
threading.Thread(target=flip.step, args=(water, 500), daemon=True).start()
time.sleep(0.01)
"""

# In the conversion of an array, or in a destructor.
IN_SHORT_CALLS = """
signal.signal(signal.SIGALRM, signal.default_int_handler)
water = scene(None)[0]
for attempt in range(1000):
    try:
        signal.setitimer(signal.ITIMER_REAL, 1e-5 + attempt * 3e-7)
        for _ in range(100000):
            water.positions
            fx.Shape.sphere((0, 0, 0), 1).close()
        raise SystemExit("lost")
    except KeyboardInterrupt:
        pass
"""


def start(script):
    return subprocess.Popen(
        [sys.executable, "-c", SCENE + script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_ctrl_c_ends_every_long_call():
    said = []
    with start(INTERRUPTED) as process:
        for line in process.stdout:
            if line == "now\n":
                process.send_signal(signal.SIGINT)
            else:
                said.append(line.strip())
    calls = "flip_step cloth_step shape_create_mesh coupling_step_sph coupling_step_cloth"
    calls += " turbulence_step sph_step"
    assert said == [f"ffx_{call}: the progress callback" for call in calls.split()]
    assert process.returncode == 0


def test_a_handler_ends_a_step_only_by_raising():
    with start(OTHER_SIGNALS) as process:
        assert process.stdout.read() == "timed out\n"


def test_what_a_handler_raises_at_any_moment_is_never_lost():
    with start(AT_ANY_MOMENT) as process:
        assert process.stdout.read() == "True\n"


def test_ctrl_c_in_a_short_call_is_neither_lost_nor_another_error():
    with start(IN_SHORT_CALLS) as process:
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_a_handler_cannot_change_the_liquid_in_the_middle_of_a_step():
    with start(MEDDLING) as process:
        assert process.stdout.read() == "True 125\n"


def test_python_may_exit_while_a_daemon_thread_steps():
    with start(DAEMON) as process:
        assert process.stdout.read() == ""
    assert process.returncode == 0
