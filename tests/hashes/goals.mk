# make hashes   prints the state hashes of the shared scenes. It takes TEST_PATHS and ONLY.

HASHES := $(BUILD)/tests/hashes/main

$(HASHES): %: %.o $(SCENES) $(STATIC)
	@$(LINK) $^ $(LIBS) -o $@

.PHONY: hashes
hashes: $(HASHES)
	@for path in $(TEST_PATHS); do $< $$path "$(ONLY)" || exit 1; done
