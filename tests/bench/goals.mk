# make races   races libfluidfx against each other solver that is installed, and names the rest.
#              make bench ends with it. It takes ONLY, and RACE_FLAGS such as --seconds=0.1.
#
# Blender is looked for on the PATH. The peers from PyPI are looked for in PEER_PYTHON, or else in
# the Python that runs the races. tests/bench/races/peers.py says how to install each.

.PHONY: races
races: $(SHARED)
	@PYTHONPATH=src/python:tests/bench $(PYTHON) -m races --only "$(ONLY)" $(RACE_FLAGS)
