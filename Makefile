# Every target sets up what it needs in .venv.
PYTHON ?= python3
WIDTH ?= 80
HEIGHT ?= 44
SECONDS ?= 60
PORT ?= 8000
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.11
QUICK := tests/check tests/diagnostics tests/syntax/test_parser.py tests/semantics \
	tests/test_conformance.py tests/api/test_world.py tests/engines/test_corners.py

quoted = '$(subst ','\'',$(1))'
# Whole paths, so that ./project works from any folder. RULES may also name a bundled ruleset.
FILE = $(if $(shell test -f $(call quoted,$(RULES)) && echo $(call quoted,$(RULES)) | grep -v ^/),$(CURDIR)/)$(RULES)
RUN = $(call quoted,$(CURDIR)/$(BIN)/rulec) run $(call quoted,$(FILE)) --size $(WIDTH)x$(HEIGHT)

.PHONY: project run test quick pins fuzz lint bench crosscheck gallery site playground

project: RULES ?= sand
run: RULES ?= sandbox

# Leaves two commands, as in `make WIDTH=40 HEIGHT=30 && ./project -m 5 -s 156 | ./sdl`.
project: .venv/run.done
	@printf '#!/bin/sh\nexec %s "$$@"\n' $(call quoted,$(RUN)) >project
	@chmod +x project
	@ln -sf $(BIN)/sdl sdl
	@echo 'Made ./project and ./sdl. Try: ./project -m 30 | ./sdl'

run: .venv/run.done
	@$(RUN) -m 300

# The summary says which tests were skipped, and for want of what.
test: lint
	$(BIN)/pytest -q -n auto -rfEs

quick: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/pytest -q -n auto $(QUICK) -k "not (conformance and bytes)"

# REPLAY names a file that an earlier search left.
fuzz: .venv/dev.done
	@$(BIN)/python -m tests.fuzz --seconds $(SECONDS) $(REPLAY)

# Every pinned program on every engine, and all else of which `make test` tries only a sample.
pins: .venv/dev.done
	PINS=all $(BIN)/pytest -q -n auto tests/pins tests/engines tests/building tests/test_docs.py

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
ifneq ($(CI)$(shell command -v npx),)
	$(BIOME) ci --error-on-warnings
else
	@echo 'SKIPPED: the lint of JavaScript and CSS, since npx is not installed'
endif

# ONLY names some of the benchmarks, as in `make bench ONLY="life sand"`.
bench: .venv/bench.done
	@$(BIN)/python -m benchmarks $(ONLY)

crosscheck: .venv/run.done
	$(BIN)/python -m benchmarks.crosscheck

gallery: .venv/dev.done
	$(BIN)/python docs/make_gallery.py
	$(BIN)/python docs/run_notebook.py
	$(BIN)/python docs/make_site.py build/site

# ONLY names some of the rulesets.
site: .venv/dev.done
	$(BIN)/python docs/make_site.py build/site $(ONLY)

playground: site
	@echo 'The playground is at http://127.0.0.1:$(PORT)/playground/'
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory build/site $(PORT)

# Setting up says nothing on stdout, which `make run | sdl` needs for frames.
$(BIN)/python:
	@echo 'Creating .venv' >&2
	@$(PYTHON) -m venv .venv >&2

.venv/run.done: EXTRAS =
.venv/dev.done: EXTRAS = [dev]
.venv/bench.done: EXTRAS = [bench,build,sweep]
.venv/%.done: pyproject.toml | $(BIN)/python
	@echo 'Installing rulec$(EXTRAS) in .venv' >&2
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS)" >&2
	@touch $@
