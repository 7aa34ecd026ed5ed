# Embeds the kernels. Each .cl is preprocessed into one text, with the headers that it shares with
# the C code, and becomes a string.

KERNEL_DIR     := $(BUILD)/kernels
KERNEL_SOURCES := $(wildcard $(FOLDERS:=/*.cl))
KERNEL_TEXTS   := $(addprefix $(KERNEL_DIR)/,$(notdir $(KERNEL_SOURCES)))
KERNEL_OBJECTS := $(KERNEL_TEXTS:.cl=.o) $(KERNEL_DIR)/dialect.o
.SECONDARY: $(KERNEL_TEXTS)

# DEVICE=0 leaves out the runtime, every *_device.c and the kernels.
ifeq ($(DEVICE),0)
OBJECTS := $(filter-out $(BUILD)/src/exec/device/% %_device.o,$(OBJECTS))
KERNEL_OBJECTS :=
override CPPFLAGS += -DFFX_NO_DEVICE
else
OBJECTS := $(filter-out %/device_absent.o,$(OBJECTS))
endif

# Of the public header, kernels see these types, with doubles as 64-bit integers. The standard
# headers are empty for them.
KERNEL_TYPES := vec3|quat|box|triangle|sph_method|sph_config|cloth_method|cloth_config
$(KERNEL_DIR)/include/libfluidfx.h: include/libfluidfx.h src/exec/device/kernels.mk
	@mkdir -p $(@D)
	@touch $(addprefix $(@D)/,float.h math.h stdbool.h stddef.h stdint.h)
	@{ echo '#pragma once'; sed -En '/^typedef [a-z]+ ffx_($(KERNEL_TYPES)) \{/,/^\}/p' $< | \
	    sed 's/^ *double /uint64_t /'; } > $@

# Dependency files are named by the source's whole path, so that moving a .cl leaves none stale.
kernel_deps = $(patsubst %,$(KERNEL_DIR)/%.deps,$(subst /,-,$(1)))

# A program is named by its file alone, so no two .cl files may share a name.
vpath %.cl $(sort $(dir $(KERNEL_SOURCES)))
$(KERNEL_TEXTS): $(KERNEL_DIR)/%.cl: %.cl $(KERNEL_DIR)/include/libfluidfx.h
	@echo "  CL $<"
	@$(CC) -E -x c -nostdinc -undef -DFFX_ON_DEVICE -I$(KERNEL_DIR)/include -Isrc -MMD -MP -MT $@ \
	    -MF $(call kernel_deps,$<) $< -o $@

embed = { echo 'const char $(1)[] = ""'; \
          sed -e '/^\# [0-9]/d' -e '/^ *$$/d' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $<; echo ';'; } | \
        $(CC) -fPIC -fvisibility=hidden -x c -c - -o $@

$(KERNEL_DIR)/dialect.o: src/exec/device/dialect.clh $(KERNEL_DIR)/include/libfluidfx.h
	@$(call embed,ffx_kernel_dialect)

$(KERNEL_DIR)/%.o: $(KERNEL_DIR)/%.cl
	@$(call embed,ffx_kernels_$*)

# Clang checks the texts as OpenCL C 1.2 without extensions, so without doubles.
$(KERNEL_DIR)/%.ok: $(KERNEL_DIR)/%.cl src/exec/device/dialect.clh | $(AFTER_DEPS)
	@clang -x cl -cl-std=CL1.2 -cl-single-precision-constant -Xclang -cl-ext=-all -target spir64 \
	    -fsyntax-only -Wall -Wextra -Wshadow -Werror -Wno-unused-function -Wno-unused-parameter \
	    -include src/exec/device/dialect.clh $<
	@touch $@

.PHONY: lint-kernels
lint-kernels: $(KERNEL_TEXTS:.cl=.ok)

-include $(wildcard $(call kernel_deps,$(KERNEL_SOURCES)))
