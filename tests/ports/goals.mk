# make test-clang     the library and the C tests built by Clang, whose warnings are errors
# make test-aarch64   the same cross-built by GCC, and run on the NEON path under qemu-user
# make windows        build/windows/libfluidfx.dll and a program that uses it, cross-built by MinGW
# make test-glibc     the library built by Zig for glibc 2.28, without OpenMP, and a program run on it
# make test-minimal   the library with OPENMP=0 DEVICE=0, whose state hashes must be the usual ones
# make test-builds    windows and test-minimal, which need no download
#
# The first two take ONLY, FFX_TEST_ONLY and TEST_PATHS. Emulation is slow, so test-aarch64 leaves
# out what tests/ports/slow.mk names, unless FULL=1.

CLANG           ?= clang
AARCH64_CROSS   ?= aarch64-linux-gnu-
AARCH64_RUN     ?= qemu-aarch64 -L /usr/aarch64-linux-gnu
# The prefix of a Check for AArch64. By default, tests/ports/fetch_check.sh fills it.
AARCH64_CHECK   ?= build/aarch64/check/usr
MINGW_CROSS     ?= x86_64-w64-mingw32-
ZIG_VERSION     ?= 0.17.1
# By default, pip installs Zig into build/zig.
ZIG             ?= build/zig/bin/python -m ziglang

.PHONY: test-clang test-aarch64 aarch64-tools test-emulated windows windows-program test-glibc \
        glibc-program test-minimal test-builds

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
test-emulated: $(EMULATED_RUNS)
$(EMULATED_RUNS): %.emulated: $$(basename $$*)
	@output=$$(FFX_TEST_PATH=$(subst .,,$(suffix $*)) $(AARCH64_RUN) $< 2>&1); status=$$?; \
	    printf '%s\n' "$$output"; exit $$status

test-builds: windows test-minimal

windows: | $(AFTER_DEPS)
	@command -v $(MINGW_CROSS)gcc >/dev/null || { \
	    echo "make windows needs MinGW-w64. With apt, install gcc-mingw-w64-x86-64." >&2; exit 1; }
	@$(MAKE) windows-program $(call port,windows) CC=$(MINGW_CROSS)gcc AR=$(MINGW_CROSS)ar

# The DLL holds GCC's runtimes, so that it needs only what Windows has.
$(OUT)/libfluidfx.dll: $(OBJECTS) $(KERNEL_OBJECTS)
	@echo "  LD $@"
	@$(LINK) -shared -static -Wl,--out-implib,$@.a $^ $(LIBS) -o $@

windows-program: $(OUT)/libfluidfx.dll $(STATIC)
	@$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -Iinclude tests/install/consumer.c $<.a -o $(OUT)/consumer.exe

build/zig/bin/python: | $(AFTER_DEPS)
	@python3 -m venv build/zig
	@$@ -m pip install --quiet ziglang==$(ZIG_VERSION) || { rm -rf build/zig; exit 1; }

# Zig has the headers and the symbols of each glibc, so a call that 2.28 lacks fails to link.
test-glibc: | $(filter build/zig/%,$(ZIG))
	@$(MAKE) glibc-program $(call port,glibc) OPENMP=0 LDFLAGS=-Wl,-z,defs \
	    CC='$(ZIG) cc -target x86_64-linux-gnu.2.28'

glibc-program: all
	@$(LINK) -Iinclude tests/install/consumer.c $(STATIC) $(LIBS) -o $(OUT)/consumer
	@$(OUT)/consumer

# The two questions check that a build keeps its options, until the command line changes them.
test-minimal: $(BUILD)/tests/hashes/main
	@$(MAKE) build/minimal/tests/hashes/main $(call port,minimal) OPENMP=0 DEVICE=0
	@DEVICE=cuda $(MAKE) --question build/minimal/libfluidfx.a $(call port,minimal)
	@! $(MAKE) --question build/minimal/libfluidfx.a $(call port,minimal) OPENMP=1
	@OMP_NUM_THREADS=1 $< auto > build/minimal/usual.txt
	@build/minimal/tests/hashes/main auto > build/minimal/minimal.txt
	@diff build/minimal/usual.txt build/minimal/minimal.txt
	@echo "Without OpenMP and OpenCL, $$(wc -l < build/minimal/minimal.txt) scenes give the same bits."
