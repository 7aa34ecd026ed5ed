# make test-clang     the library and the C tests built by Clang, whose warnings are errors
# make test-aarch64   the same cross-built by GCC, and run on the NEON path under qemu-user
#
# Both take ONLY, FFX_TEST_ONLY and TEST_PATHS. Emulation is slow, so test-aarch64 leaves out what
# tests/ports/slow.mk names, unless FULL=1.

CLANG           ?= clang
AARCH64_CROSS   ?= aarch64-linux-gnu-
AARCH64_RUN     ?= qemu-aarch64 -L /usr/aarch64-linux-gnu
# The prefix of a Check for AArch64. By default, tests/ports/fetch_check.sh fills it.
AARCH64_CHECK   ?= build/aarch64/check/usr

.PHONY: test-clang test-aarch64 aarch64-tools test-emulated

port = BUILD=build/$(1) OUT=build/$(1) CFLAGS='$(CFLAGS) -Werror' PRECOMPILE=

test-clang: | $(AFTER_DEPS)
	@echo '#include <omp.h>' | $(CLANG) -fopenmp -fsyntax-only -x c - 2>/dev/null || { \
	    echo "make test-clang needs Clang with OpenMP, which make deps installs." >&2; exit 1; }
	@$(MAKE) all test-c $(call port,clang) CC=$(CLANG)

aarch64-tools: | $(AFTER_DEPS)
	@echo '#include <omp.h>' | $(AARCH64_CROSS)gcc -include math.h -fsyntax-only -x c - 2>/dev/null \
	    && command -v $(firstword $(AARCH64_RUN)) >/dev/null || { \
	    echo "make test-aarch64 needs a cross compiler and qemu-user. With apt, install" \
	        "gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user." >&2; exit 1; }

build/aarch64/check/usr: | aarch64-tools
	@tests/ports/fetch_check.sh $(@D)

test-aarch64: | aarch64-tools $(AARCH64_CHECK)
	@PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$$(dirname $$(find $(AARCH64_CHECK) -name check.pc)) \
	    $(MAKE) all test-emulated $(call port,aarch64) CC=$(AARCH64_CROSS)gcc AR=$(AARCH64_CROSS)ar \
	    CPPFLAGS='-isystem $(AARCH64_CHECK)/include' \
	    LDFLAGS=-L$$(dirname $$(find $(AARCH64_CHECK) -name libcheck.a)) \
	    TEST_PATHS='$(if $(filter file,$(origin TEST_PATHS)),auto,$(TEST_PATHS))'

ifndef FULL
include tests/ports/slow.mk
endif

SLOW_RUNS     := $(foreach program,$(SLOW_PROGRAMS),$(BUILD)/tests/$(program).%)
EMULATED_RUNS := $(addsuffix .emulated,$(filter-out $(SLOW_RUNS),$(TEST_RUNS)))
.PHONY: $(EMULATED_RUNS)
test-emulated: export OMP_WAIT_POLICY := passive
test-emulated: $(EMULATED_RUNS)
$(EMULATED_RUNS): %.emulated: $$(basename $$*)
	@output=$$(FFX_TEST_PATH=$(subst .,,$(suffix $*)) $(AARCH64_RUN) $< 2>&1); status=$$?; \
	    printf '%s\n' "$$output"; exit $$status
