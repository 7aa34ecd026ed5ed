# make races   races libfluidfx against each other solver that is installed, and names the rest.
#              make bench ends with it. It takes ONLY, and RACE_FLAGS such as --seconds=0.1.
#
# Blender is looked for on the PATH. The peers from PyPI are looked for in PEER_PYTHON, or else in
# the Python that runs the races. tests/bench/races/peers.py says how to install each.

.PHONY: races
races: $(SHARED)
	@PYTHONPATH=src/python:tests/bench $(PYTHON) -m races --only "$(ONLY)" $(RACE_FLAGS)

# make bench-cloth-1.0   builds release 1.0 from git's history, and runs tests/bench/cloth.c against
#                        it and against this tree in turns. SCENE=word chooses scenes, and
#                        RELEASE_1_0=folder names a copy of that release that is already built.

RELEASE_1_0 ?= build/release-1.0
CLOTH_1_0   := $(BUILD)/tests/bench/cloth-1.0

$(RELEASE_1_0)/lib/libfluidfx.a:
	@mkdir -p $(RELEASE_1_0)
	git archive -o $(RELEASE_1_0)/source.tar 155d847
	@tar -xf $(RELEASE_1_0)/source.tar -C $(RELEASE_1_0)
	@$(MAKE) -C $(RELEASE_1_0) BUILD=build/release OUT=lib lib/libfluidfx.a

# The release's own header comes first. Of src/, the scenes use only inline arithmetic.
$(CLOTH_1_0): tests/bench/cloth.c tests/scenes/scene.c $(wildcard tests/scenes/cloth/*.h) \
              $(patsubst %,tests/scenes/cloth/%.c,cloth_benchmarks cloth_measures plain_mesh walker) \
              $(RELEASE_1_0)/lib/libfluidfx.a
	@mkdir -p $(@D)
	@$(LINK) -I$(RELEASE_1_0)/include $(LANGUAGE) -Isrc -Itests $(filter-out %.h,$^) $(LIBS) -o $@

.PHONY: bench-cloth-1.0
bench-cloth-1.0: $(CLOTH_1_0) $(BUILD)/tests/bench/cloth
	@tests/bench/compare_cloth.sh $^ $(SCENE)
