# Every target but publish first sets up .venv in this checkout.
PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
READY := .venv/.installed
LIGHT := .venv/.light
RUN := .

.PHONY: demo test lint lab docs export outputs graphs publish install

demo: $(LIGHT)  ## Follow a simulated conversation; writes demo.png. Installs no torch.
	"$(BIN)/evidssl" demo

test: lint  ## Lint, then run every notebook and every test
	OMP_NUM_THREADS=1 "$(BIN)/nbdev_test" --n-workers 2
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(READY)  ## ruff, mypy, and the check that the exports match the notebooks
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/pytest" -q tests/test_exports.py

lab: $(READY)  ## Open the notebooks
	"$(BIN)/jupyter" lab nbs/index.ipynb

docs: $(READY)  ## Build the site in _docs
	@command -v quarto >/dev/null || { echo "The site needs Quarto: see https://quarto.org" >&2; exit 1; }
	"$(BIN)/nbdev-docs"

export: $(READY)  ## Format the notebooks and write the package from them
	"$(BIN)/ruff" format
	"$(BIN)/nbdev-clean"
	find evidssl -mindepth 2 -name "*.py" -delete
	"$(BIN)/nbdev-export"

outputs: export  ## Run the notebooks and store their outputs
	OMP_NUM_THREADS=1 TQDM_DELAY=600 MATPLOTLIBRC="$(CURDIR)/nbs" "$(BIN)/nbdev_test" --n-workers 2 --save
	"$(BIN)/nbdev-clean"  # nbconvert refuses the timings that a run stores
	"$(BIN)/jupyter" nbconvert --clear-output --inplace nbs/experiments/*.ipynb  # a smoke run's figures mean nothing
	"$(BIN)/nbdev-clean"

graphs: export  ## Trace SteerNet into the shipped ONNX graphs, after a change to its code
	"$(BIN)/python" -c "from evidssl.models.onnx_graph import write_shipped_graphs; write_shipped_graphs()"

publish:  ## Copy the named results of a run into the repository, as in: make publish RESULTS="scorecard recordings"
	@test -n "$(RESULTS)" || { echo 'Name the results, as in: make publish RESULTS=accuracy' >&2; exit 1; }
	mkdir -p nbs/experiments/results/$(RUN)
	cp $(foreach name,$(RESULTS),runs/$(RUN)/results/$(name)*) nbs/experiments/results/$(RUN)

install: $(READY)

.venv/.light: settings.ini setup.py
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --editable .
	touch $@

.venv/.installed: settings.ini setup.py
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --editable ".[dev]"
	touch $@
