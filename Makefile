PYTHON ?= python3
PORT ?= 8000
EFFORT ?= 1
SEED ?= 0

# As in pyproject.toml.
PYTHONS := 3.11 3.12 3.13 3.14 3.15
BIN := .venv/bin
READY := .venv/installed
SAMPLES := DCX_EFFORT=$(EFFORT) DCX_SEED=$(SEED)
# A file's tests stay together, as a chapter's cells must, and each worker keeps to one core.
PYTEST_ON_ALL_CORES := LOKY_MAX_CPU_COUNT=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest \
  --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder
# Notebook kernels are found on the PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: serve book pdf test test-runs test-site lint lab edit notebooks bench assignments grade slides

serve: book
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

book: $(READY)
	$(SAMPLES) $(BIN)/jupyter-book build . --warningiserror --keep-going

# The site is built last, because it offers the PDF only once that has passed its proof.
pdf: $(READY)
	$(SAMPLES) $(BIN)/jupyter-book build . --all --warningiserror --builder latex --path-output _build/pdf
	$(MAKE) -C _build/pdf/_build/latex LATEXMKOPTS="-quiet -interaction=nonstopmode -halt-on-error"
	$(BIN)/python -m _ext.pdf.proof _build/pdf/_build/latex _build
	$(MAKE) book

# A chapter that passes leaves its outputs in _build/results, so `book` and `pdf` need not run it.
test: $(READY)
	$(PYTEST_ON_ALL_CORES)

test-runs: $(READY)
	CHAPTERS="$$(echo $(CHAPTERS))" $(BIN)/python -m pytest tests/runs

test-site: book
	$(PYTEST_ON_ALL_CORES) tests/site

bench: $(READY)
	BASELINE=$(BASELINE) $(BIN)/python -m tests.benchmarks $(PARTS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(SAMPLES) $(BIN)/python -m tools.lab

edit: $(READY)
	$(SAMPLES) $(BIN)/python -m tools.lab --sources

notebooks: $(READY)
	$(BIN)/python -m tools.save_notebooks $(CHAPTERS)

assignments: $(READY)
	$(BIN)/python -m tools.coursework release $(if $(SITE),--site "$(SITE)")

grade: $(READY)
	$(BIN)/python -m tools.coursework grade $(if $(SUBMISSIONS),"$(SUBMISSIONS)") $(if $(ROSTER),--roster "$(ROSTER)")

slides: book
	$(BIN)/python -m tools.slides

# venv would keep the interpreter of an earlier attempt, so that of another Python is cleared.
$(READY): pyproject.toml constraints.txt
	@found=$$($(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])'); \
	case " $(PYTHONS) " in *" $$found "*) ;; *) \
	  echo "The book needs Python $(firstword $(PYTHONS)) to $(lastword $(PYTHONS)), and $(PYTHON) is $${found:-missing}." >&2; \
	  echo "Name another, as in: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1;; \
	esac
	@[ "$$($(BIN)/python -VV 2>&1)" = "$$($(PYTHON) -VV)" ] || rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[book,edit,course,dask,test]"
	touch $@
