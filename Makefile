# The steps are in make.py, which also runs where there is no make.
PYTHON ?= python3

.PHONY: demo test lint validate bench r installs

demo test lint validate bench r:
	$(PYTHON) make.py $@

installs:
	$(PYTHON) -m installs $(CHECKS)
