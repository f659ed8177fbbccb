.DEFAULT_GOAL := all
.NOTPARALLEL:
PAPERS := decomposition compatibility_tree cost_sensitive
.PHONY: all $(PAPERS) compare your_data benchmark verify test lint lab lock help clean

# The Python to use: PYTHON= if given; else an active environment that has the kit's libraries; else our own .venv.
HAS_KIT := import importlib.util as u; exit(not all(map(u.find_spec, "papermill numba clevercsv latex2mathml".split())))
ifndef PYTHON
ACTIVE := $(or $(VIRTUAL_ENV),$(CONDA_PREFIX))
ifeq ($(and $(filter-out $(CURDIR)/.venv,$(ACTIVE)),$(shell "$(ACTIVE)/bin/python" -c '$(HAS_KIT)' 2>/dev/null && echo yes)),yes)
PYTHON := $(ACTIVE)/bin/python
else
PYTHON := .venv/bin/python
READY := .venv/ready
endif
endif
BASE_PYTHON = $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
# Run this checkout's code, whether or not it is installed.
PY = PYTHONPATH="$(CURDIR)" "$(PYTHON)"

quote = '$(subst ','\'',$(value $(1)))'
option = $(if $(value $(2)),$(1) $(call quote,$(2)))
GIVEN = $(strip $(call option,-f,PARAMS) $(call option,--out,OUT) $(call option,-p datasets,DATA) \
	$(call option,-p decision,DECISION) $(call option,-p costs,COSTS) \
	$(if $(value DROP),-p read_options '{drop: ['$(call quote,DROP)']}'))
# Only a run with default parameters writes the committed results.
RUN = $(PY) -m roughkit run $(or $(GIVEN),--fresh --out results)

all: $(READY) ## Rerun the three papers into results/
	$(RUN) --fresh

$(PAPERS): $(READY) ## Rerun one paper
	$(RUN) --fresh $@

compare: $(READY) ## Compare reduct methods, yours included, with the optimum
	$(RUN) $@

your_data: $(READY) ## Study one table: DATA=file.csv [DECISION=name] [COSTS=costs.csv] [DROP=id,name]
	$(RUN) $@

benchmark: $(READY) .venv-peer/ready ## Time the kit against its peers
	$(RUN) $@

verify: $(READY) ## Rerun the papers into a scratch folder, and compare with results/
	$(PY) -m roughkit verify

test: $(READY) ## Run the tests
	$(PY) -m pytest -n 2 --dist worksteal

lint: $(READY) ## Run ruff and mypy
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

lab: $(READY) ## Open the notebooks in JupyterLab
	ROUGHKIT_HOME="$(CURDIR)" $(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks $(LAB_ARGS)

lock: .venv/ready ## Pin pyproject.toml's dependencies in requirements.lock
	.venv/bin/uv pip compile -q --universal --no-header --no-annotate --python-version 3.11 --all-extras \
		pyproject.toml -o requirements.lock

clean: ## Remove runs/, its cache, and compiled files; keep results/ and the environments
	rm -rf runs dist .pytest_cache .mypy_cache .ruff_cache .hypothesis
	find roughkit tests notebooks -name __pycache__ -prune -exec rm -rf {} +

help: ## List the targets
	@sed -n 's/$$(PAPERS)/$(PAPERS)/; s/^\([a-z_ ]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "%-12s %s\n", $$1, $$2}'
	@echo "Variables: PARAMS=file.yml sets parameters, OUT=dir the output folder, PYTHON=path the interpreter."

# uv is much faster, but only pip knows of a mirror set in pip's configuration.
install = $(1)/bin/uv pip install -q --compile-bytecode -p $(1) $(2) || $(1)/bin/python -m pip install -q $(2)
create = $(or $(BASE_PYTHON),$(error roughkit needs Python 3.11 or newer)) -m venv $(1) && $(1)/bin/python -m pip install -q uv

.venv/ready: requirements.lock pyproject.toml
	@echo "Building the environment in .venv"
	@$(call create,.venv)
	@$(call install,.venv,-r requirements.lock -e .)
	@touch $@

# scikit-rough imports only beside this old scikit-learn, so it cannot share our environment.
.venv-peer/ready:
	@echo "Installing the benchmark's peer in .venv-peer"
	@$(call create,.venv-peer)
	@$(call install,.venv-peer,scikit-rough==0.1.3 scikit-learn==1.5.2)
	@touch $@
