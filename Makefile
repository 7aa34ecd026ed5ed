# make [all]   the shared and the static library, in lib/
# make deps    install the build, test and lint tools that are missing
# make demo    run the examples and write build/demo/index.html
# make test    the C tests on both SIMD paths, and the Python, install and ABI tests
# make test-opencl    the tests of SPH and cloth on the OpenCL device
# make test-oclgrind  tiny scenes under Oclgrind, which finds races and accesses out of bounds
# make gpu-check      compare the device with the CPU; this needs only a compiler and a driver
# make test-sanitize, validate, bench, lint, format, docs, install, uninstall, clean
# make fuzz, plots, test-clang, test-aarch64, abi-baseline: see tests/*/goals.mk
#
# TEST_PATHS=opencl runs test-c on the OpenCL device, and so does FFX_TEST_PATH=opencl for validate.
# ONLY=flip limits the C tests, validate and bench to the programs with that word in their name
# or folder,
# and FFX_TEST_ONLY=word to such tests within them.
# OPENMP=0 builds without OpenMP, and DEVICE=0 without OpenCL. A BUILD folder remembers both.
# QUICK=1 runs the tests that tests/long.mk names on fewer paths.
# make bench ends with races against the other solvers that are installed: see tests/bench/goals.mk.

version_part = $(shell sed -n 's/^.define FFX_VERSION_$(1) \([0-9]*\).*/\1/p' include/libfluidfx.h)
MAJOR   := $(call version_part,MAJOR)
VERSION := $(MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CFLAGS ?= -O2 -g
BUILD  ?= build/release
OUT    ?= lib
TOOLS  := $(if $(wildcard .venv/bin/python)$(filter deps,$(MAKECMDGOALS)),.venv/bin/)
PYTHON ?= $(TOOLS)python3
JOBS   := $(shell getconf _NPROCESSORS_ONLN)
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(JOBS) --no-print-directory
endif

# A build remembers its options in the name of one file, so that `make install` installs what was
# built, and a change compiles the library again. Only the command line sets them, since other
# programs use such names in the environment.
BUILT_WITH := $(subst -, ,$(notdir $(wildcard $(BUILD)/options-?-?)))
OPENMP  := $(or $(word 2,$(BUILT_WITH)),1)
DEVICE  := $(or $(word 3,$(BUILT_WITH)),1)
OPTIONS := $(BUILD)/options-$(OPENMP)-$(DEVICE)
$(if $(filter-out 0 1,$(OPENMP) $(DEVICE)), \
    $(error OPENMP is $(OPENMP) and DEVICE is $(DEVICE), but each must be 0 or 1))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
OPENMP_FLAG := $(if $(filter 0,$(OPENMP)),,-fopenmp)
LANGUAGE := -std=c11 -D_GNU_SOURCE -fopenmp-simd $(OPENMP_FLAG) -Iinclude
# The two math flags only let sqrt and comparisons inline; results stay those of IEEE 754.
LIBRARY_FLAGS := -Isrc -fPIC -fvisibility=hidden -fno-math-errno -fno-trapping-math
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK    = $(CC) $(CFLAGS) $(LDFLAGS) $(OPENMP_FLAG) -pthread

# Every *_simd.c is compiled twice: for the baseline, and for the target's fast path.
FAST_FLAGS := -DFFX_FAST_PATH -ffp-contract=fast
TARGET     := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
ifneq ($(filter x86_64%,$(TARGET)),)
FAST_FLAGS += -mavx2 -mfma
# GCC spills AVX vectors with aligned moves, but on Windows does not align the stack to 32 bytes
# (GCC bug 54412). The assembler of binutils 2.38 and later can make those moves unaligned.
ifneq ($(findstring mingw,$(TARGET)),)
FAST_FLAGS += -Wa,-muse-unaligned-vector-move
endif
INTRINSICS := $(if $(PRECOMPILE),$(BUILD)/intrinsics.h)
endif

FOLDERS := src/* src/*/*
SOURCES := $(wildcard $(FOLDERS:=/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) \
           $(patsubst %.c,$(BUILD)/%_fast.o,$(filter %_simd.c,$(SOURCES)))
LIBS    := -lm $(if $(findstring mingw,$(TARGET)),,-ldl)
SHARED  := $(OUT)/libfluidfx.so
STATIC  := $(OUT)/libfluidfx.a

programs = $(patsubst %.c,$(BUILD)/%,$(wildcard $(1)*$(ONLY)*.c))
programs_in = $(patsubst %.c,$(BUILD)/%,$(wildcard $(1)*.c))
objects  = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
TESTS       := $(sort $(call programs,tests/*/test_) $(call programs_in,tests/$(ONLY)/test_))
GPU_TESTS   := $(filter $(call programs_in,tests/*/test_gpu),$(TESTS))
GRINDS      := $(call programs,tests/oclgrind/)
GPU_CHECK   := $(BUILD)/tests/gpu_check/main
VALIDATIONS := $(call programs,tests/validate/)
BENCHMARKS  := $(call programs,tests/bench/)
EXAMPLES    := $(call programs,examples/)
SCENES      := $(call objects,tests/scenes/*.c tests/scenes/*/*.c)

# `make deps test` must not start on the tests while deps is still installing.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: all deps demo examples test test-c test-sanitize test-python test-install test-opencl \
        test-oclgrind gpu-check validate bench lint format docs install uninstall clean
.DELETE_ON_ERROR:

all: $(SHARED) $(STATIC)

deps:
	@.ci/deps

# Library

include src/exec/device/kernels.mk

$(OBJECTS) $(INTRINSICS:=.gch): $(OPTIONS)
$(OPTIONS):
	@mkdir -p $(@D)
	@rm -f $(@D)/options-?-?
	@touch $@

$(BUILD)/src/%.o: src/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $(LIBRARY_FLAGS) -ffp-contract=off -c $< -o $@

$(BUILD)/src/%_fast.o: src/%.c Makefile $(INTRINSICS:=.gch) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC $< (fast path)"
	@$(COMPILE) $(LIBRARY_FLAGS) $(FAST_FLAGS) $(INTRINSICS:%=-include %) -c $< -o $@

# immintrin.h takes longer to parse than most kernels to compile. PRECOMPILE=1 parses it once. That
# is not the default, because it defeats ccache.
$(BUILD)/intrinsics.h.gch: Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo '#include <immintrin.h>' > $(basename $@)
	@$(COMPILE) $(LIBRARY_FLAGS) $(FAST_FLAGS) -x c-header $(basename $@) -o $@

$(SHARED): $(OBJECTS) $(KERNEL_OBJECTS)
	@mkdir -p $(@D)
	@echo "  LD $@"
	@$(LINK) -shared -Wl,-soname,libfluidfx.so.$(MAJOR) $^ $(LIBS) -o $@.$(VERSION)
	@ln -sf libfluidfx.so.$(VERSION) $@.$(MAJOR)
	@ln -sf libfluidfx.so.$(MAJOR) $@

$(STATIC): $(OBJECTS) $(KERNEL_OBJECTS)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcs $@ $^

# What pkg-config and CMake read, below LIBDIR. The templates are in pkgconfig/.
PACKAGE_FILES := pkgconfig/libfluidfx.pc cmake/fluidfx/fluidfx-config.cmake \
                 cmake/fluidfx/fluidfx-config-version.cmake

install: all
	$(if $(filter-out /%,$(firstword $(PREFIX)/) $(firstword $(LIBDIR))), \
	    $(error PREFIX and LIBDIR must be absolute paths, not $(PREFIX) and $(LIBDIR)))
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)"
	install -m 644 include/libfluidfx.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 $(STATIC) "$(DESTDIR)$(LIBDIR)"
	install -m 755 $(SHARED).$(VERSION) "$(DESTDIR)$(LIBDIR)"
	cp -P $(SHARED).$(MAJOR) $(SHARED) "$(DESTDIR)$(LIBDIR)"
	set -e; for file in $(PACKAGE_FILES); do \
	    install -D -m 644 pkgconfig/$${file##*/}.in "$(DESTDIR)$(LIBDIR)/$$file"; \
	    sed -i -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	        -e 's|@MAJOR@|$(MAJOR)|' -e 's|^libdir=$(PREFIX)/|libdir=$${prefix}/|' \
	        -e 's|@OPENMP@|$(OPENMP_FLAG)|' -e '/^[a-z]*=/s| |\\ |g' "$(DESTDIR)$(LIBDIR)/$$file"; \
	done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/include/libfluidfx.h" \
	    $(foreach file,libfluidfx.a libfluidfx.so libfluidfx.so.$(MAJOR) libfluidfx.so.$(VERSION) \
	        $(PACKAGE_FILES),"$(DESTDIR)$(LIBDIR)/$(file)")
	rm -df "$(DESTDIR)$(LIBDIR)/cmake/fluidfx"

# Examples: these see the public header alone.

$(BUILD)/examples/%.o: examples/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $$(pkg-config --cflags libpng) -c $< -o $@

$(EXAMPLES): %: %.o $(call objects,examples/support/*.c) $(STATIC)
	@$(LINK) $^ $$(pkg-config --libs libpng) $(LIBS) -o $@

examples: $(EXAMPLES)

demo: $(EXAMPLES)
	@examples/support/demo.sh $(BUILD)/examples build/demo $(OBSTACLE)

# Tests and benchmarks

$(BUILD)/tests/%.o: tests/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -Isrc -Itests -c $< -o $@

$(TESTS) $(GRINDS) $(VALIDATIONS): %: %.o $(BUILD)/tests/support/testing.o $(SCENES) $(STATIC)
	@$(LINK) $^ $$(pkg-config --libs check) $(LIBS) -o $@

$(BENCHMARKS): %: %.o $(BUILD)/tests/support/bench.o $(SCENES) $(STATIC)
	@$(LINK) $^ $(LIBS) -o $@

$(GPU_CHECK): %: %.o $(call objects,tests/gpu_check/*.c) $(SCENES) $(STATIC)
	@$(LINK) $^ $(LIBS) -o $@

run_each = failed=0; for program in $(1); do $(2) $$program || failed=1; done; exit $$failed

test: test-c test-python test-install

# Small scenes cannot keep every core busy, so the tests run side by side on one thread each. PoCL's
# device of one thread also launches kernels far more cheaply.
test-c test-opencl: export POCL_DEVICES ?= basic
# The tests of threads choose their own number, and with the sanitizers or Clang's runtime every
# test has several.
test-c test-opencl: export OMP_NUM_THREADS ?= 1
test-sanitize test-clang: export OMP_NUM_THREADS ?= 2

ifdef QUICK
include tests/long.mk
endif

# A run is named PROGRAM.PATH. Its output comes in one piece.
TEST_PATHS  ?= auto baseline
runs_on      = $(addsuffix .$(1),$(filter-out $(if $(filter opencl,$(1)),,$(GPU_TESTS)),$(TESTS)))
TEST_RUNS   := $(foreach path,$(TEST_PATHS),$(call runs_on,$(path)))
PORTED      := $(addprefix $(BUILD)/tests/,bodies/test_holds% cloth/% coupling/% sph/%) \
               $(GPU_TESTS:=.opencl)
OPENCL_RUNS := $(filter-out %_flip.opencl,$(filter $(PORTED),$(call runs_on,opencl)))
GRIND_RUNS  := $(GRINDS:=.oclgrind)
.PHONY: $(TEST_RUNS) $(OPENCL_RUNS) $(GRIND_RUNS)
.SECONDEXPANSION:
$(sort $(TEST_RUNS) $(OPENCL_RUNS)): $$(basename $$@)
	@output=$$(FFX_TEST_PATH=$(subst .,,$(suffix $@)) $< 2>&1); status=$$?; \
	    printf '%s\n' "$$output"; exit $$status

# Oclgrind only preloads its runtime, which dlopen would pass over for the system's loader. It
# reports on the standard error, and leaves the exit status alone. It cannot run the aliasing hints
# that inlining leaves.
$(GRIND_RUNS): %.oclgrind: %
	@FFX_TEST_PATH=opencl FFX_OPENCL_LOADER=liboclgrind-rt.so \
	    oclgrind --data-races --max-errors 10 --build-options -fno-inline $< \
	    >$<.out 2>$<.err; status=$$?; \
	    cat $<.out $<.err; [ $$status = 0 ] && [ ! -s $<.err ]

test-c: $(TEST_RUNS)
test-opencl: $(OPENCL_RUNS)
test-oclgrind: $(GRIND_RUNS)

gpu-check: $(GPU_CHECK)
	@$< $(ONLY)

# The sanitizers run one path: the fast one, unless the processor lacks it. They take long to
# compile, so the other path's kernels, which are only linked, go without.
SANITIZE_PATH ?= $(if $(shell $(CC) -march=native -dM -E - </dev/null 2>&1 | \
                               grep -E '__AVX2__|__aarch64__'),auto,baseline)
test-sanitize: SANITIZED = build/sanitize/$(SANITIZE_PATH)
test-sanitize: | $(AFTER_DEPS)
	@$(MAKE) test-c BUILD=$(SANITIZED) OUT=$(SANITIZED) TEST_PATHS=$(SANITIZE_PATH) \
	    IDLE_KERNELS=$(if $(filter baseline,$(SANITIZE_PATH)),_simd_fast.o,_simd.o) \
	    CFLAGS='-O2 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'

# Without these, wide kernels take twice as long to compile. ASan finds what the last two would.
ifdef IDLE_KERNELS
$(filter %_simd.o %_simd_fast.o,$(OBJECTS)): override CPPFLAGS += \
    -fsanitize-undefined-trap-on-error -fno-sanitize-address-use-after-scope
$(filter %_simd.o %_simd_fast.o,$(OBJECTS)): override CFLAGS += -fno-sanitize=null,object-size
$(filter %$(IDLE_KERNELS),$(OBJECTS)): override CFLAGS := -O0
# These take longer to optimise than to run.
$(filter-out %_simd.o %_simd_fast.o,$(OBJECTS)) $(SCENES): override CFLAGS += -O1
$(TESTS:=.o): override CFLAGS += -Og
$(filter $(BUILD)/src/exec/device/% %_device.o,$(OBJECTS)): override CFLAGS += -O0
endif

test-python: $(SHARED)
	@$(PYTHON) -m pytest -q

test-install: all
	@tests/install/run.sh

validate: $(VALIDATIONS)
	@$(call run_each,$^)

bench: $(BENCHMARKS) $(SHARED)
	@$(call run_each,$(BENCHMARKS))
	@$(MAKE) races

include $(wildcard tests/*/goals.mk)

# Checks on the source

C_FILES := $(wildcard $(addsuffix /*.[ch],include $(FOLDERS) tests tests/* tests/*/* examples examples/*))
CL_FILES := $(wildcard $(FOLDERS:=/*.cl) $(FOLDERS:=/*.clh))
TIDY    := $(patsubst %,build/tidy/%.ok,$(filter %.c,$(C_FILES)))

# With its default budget of paths, the analyser takes twice as long.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=40000
# With Sony's macro, Clang's immintrin.h declares only the instruction sets that are enabled. The
# checks would spend a second a file on the others.
TIDY_FLAGS += -D__SCE__

build/tidy/%.ok: % $(filter %.h,$(C_FILES)) .clang-tidy | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  TIDY $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -Werror -Isrc -Itests $(TIDY_FLAGS) \
	    $(if $(filter %_simd.c,$<),$(FAST_FLAGS)) $$(pkg-config --cflags libpng)
	@touch $@

lint: lint-python $(TIDY) lint-kernels
	@clang-format --dry-run --Werror $(C_FILES) $(CL_FILES)

.PHONY: lint-python
lint-python: | $(AFTER_DEPS)
	$(TOOLS)ruff check .
	$(TOOLS)ruff format --check .
	$(TOOLS)mypy

format:
	@clang-format -i $(C_FILES) $(CL_FILES)
	$(TOOLS)ruff format .

docs: | $(AFTER_DEPS)
	@mkdir -p build/docs
	FFX_VERSION=$(VERSION) doxygen docs/Doxyfile

clean:
	rm -rf build lib/libfluidfx.*

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
