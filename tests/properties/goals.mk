# These objects come after the library on the linker's line, so it is named again.
$(BUILD)/tests/properties/test_properties: $(filter-out %/test_properties.o,$(call objects,tests/properties/*.c))
$(BUILD)/tests/properties/test_properties: private LIBS := $(STATIC) $(LIBS)

# They take longer to optimise than to run.
$(call objects,tests/properties/moves*.c): override CFLAGS += -O0
