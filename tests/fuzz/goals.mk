# make fuzz   runs each tests/fuzz/NAME.c under libFuzzer, ASan and UBSan. ONLY=word chooses.
#
# A target starts from the files in tests/fuzz/NAME/ and the words in tests/fuzz/NAME.dict, if it
# has them. What it learns stays in build/fuzz/NAME.corpus, and a fault's input in build/fuzz.

FUZZ_CC      ?= clang
FUZZ_SECONDS ?= 600
FUZZ_OPTIONS ?=
FUZZ_FLAGS   := -O1 -g1 -Wno-pass-failed \
                -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

# The wide kernels and the device's code read no files and would triple the time to compile, so
# they come from the ordinary library.
UNFUZZED  := %_simd.c src/exec/device/% %_device.c %/device_absent.c
FUZZED    := $(patsubst %.c,build/fuzz/%.o,$(filter-out $(UNFUZZED),$(SOURCES)))
FUZZERS   := $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*$(ONLY)*.c))
FUZZ_RUNS := $(FUZZERS:=.run)
.PHONY: fuzz fuzz-tools $(FUZZ_RUNS)

fuzz-tools: | $(AFTER_DEPS)
	@ls "$$($(FUZZ_CC) --print-runtime-dir)"/libclang_rt.fuzzer* >/dev/null 2>&1 || { \
	    echo "make fuzz needs Clang with OpenMP and libFuzzer. Install clang, libomp-dev and" \
	        "libclang-rt-dev (apt), or compiler-rt (dnf, pacman)." >&2; exit 1; }

build/fuzz/%.o: %.c tests/fuzz/goals.mk | fuzz-tools
	@mkdir -p $(@D)
	@echo "  CC $< (fuzzing)"
	@$(FUZZ_CC) $(LANGUAGE) $(WARNINGS) $(LIBRARY_FLAGS) -Itests $(FUZZ_FLAGS) -ffp-contract=off \
	    -MMD -MP -c $< -o $@

$(FUZZERS): build/fuzz/%: build/fuzz/tests/fuzz/%.o $(FUZZED) $(SCENES) $(STATIC)
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fopenmp $^ $(LIBS) -o $@

$(FUZZ_RUNS): build/fuzz/%.run: build/fuzz/%
	@mkdir -p $<.corpus
	OMP_NUM_THREADS=1 $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -print_final_stats=1 \
	    -artifact_prefix=$<- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_OPTIONS) \
	    $<.corpus $(wildcard tests/fuzz/$*/)

fuzz: $(FUZZ_RUNS)

-include $(wildcard build/fuzz/*/*/*.d build/fuzz/*/*/*/*.d)
