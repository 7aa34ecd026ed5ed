# make test-abi      fail if the interface breaks programs that were built against the baseline
# make abi-baseline  record the interface as it is now

.PHONY: test-abi abi-baseline
test: test-abi
test-abi: $(SHARED)
	@$(PYTHON) tests/abi/guard.py check $<
	@$(PYTHON) -m pytest -q tests/abi

abi-baseline: $(SHARED)
	@$(PYTHON) tests/abi/guard.py record $<
