# make test-pip  install the package by each route that pip offers, and use it from elsewhere

.PHONY: test-pip
test: test-pip
test-pip: $(SHARED)
	@FFX_OBJECTS=$(abspath $(BUILD)) OMP_WAIT_POLICY=passive $(PYTHON) -m pytest -q tests/install
