# make plots  redraws the plots of docs/validation.md from the tests' own runs. It needs matplotlib,
#             which `make deps` leaves out: .venv/bin/pip install matplotlib

PLOTTED := $(addprefix $(BUILD)/tests/,cloth/test_cloth flip/test_flip \
               turbulence/test_turbulence_waves \
               $(addprefix validate/,coupling flip_bodies sph sph_solids sph_tension sph_viscosity))

.PHONY: plots
plots: $(PLOTTED)
	@$(PYTHON) tests/plots/plots.py $(BUILD)/tests docs/images
