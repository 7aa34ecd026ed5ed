# make test-pip  install the package by each route that pip offers, and use it from elsewhere

.PHONY: test-pip
test: test-pip
test-pip: $(SHARED)
	@FFX_OBJECTS=$(abspath $(BUILD)) $(PYTHON) -m pytest -q tests/install
