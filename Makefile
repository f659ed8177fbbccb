.DEFAULT_GOAL := all
.NOTPARALLEL:
# Variables count only on make's command line: one that the shell happens to export must not change a run.
VARIABLES := PYTHON PARAMS OUT DATA DECISION COSTS DROP LAB_ARGS
$(foreach name,$(VARIABLES) READY DEV_READY,$(if $(filter environment,$(origin $(name))),$(eval $(name) :=)))
unexport $(VARIABLES)
# Libraries are compiled as they are first imported, and not all at the install; so that must be kept.
unexport PYTHONDONTWRITEBYTECODE

TARGETS := all verify test test-slow test-newest test-lowest lint lab lock clean help
notebooks_with = $(filter-out $(TARGETS),$(basename $(notdir $(shell grep -l $(1) notebooks/*.ipynb))))
NOTEBOOKS := $(call notebooks_with,cells)
PAPERS := $(call notebooks_with,'^ *"paper": [1-9]')
.PHONY: $(TARGETS) $(NOTEBOOKS)

# The Python to use: PYTHON= if given; else an active environment that has the kit's libraries; else our own .venv.
HAS_KIT := import importlib.metadata as m, re, tomllib; \
	[m.version(re.split("[<>=]", d)[0]) for d in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]]
ifndef PYTHON
ACTIVE := $(or $(VIRTUAL_ENV),$(CONDA_PREFIX))
ifeq ($(and $(filter-out $(CURDIR)/.venv,$(ACTIVE)),$(shell "$(ACTIVE)/bin/python" -c '$(HAS_KIT)' 2>/dev/null && echo yes)),yes)
PYTHON := $(ACTIVE)/bin/python
else
PYTHON := .venv/bin/python
READY := .venv/ready
DEV_READY := .venv/dev-ready
endif
endif
BASE_PYTHON = $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
# Run this checkout's code, whether or not it is installed.
PY = PYTHONPATH="$(CURDIR)$${PYTHONPATH:+:$$PYTHONPATH}" "$(PYTHON)"

PEERS := scikit-rough==0.1.3 fuzzy-rough-learn==0.2.2 scikit-learn==1.5.2 desbordante==2.5.0
PEERS_READY := .venv-peer/ready-$(firstword $(shell echo $(PEERS) | cksum))

, := ,
quote = '$(subst ','\'',$(1))'
option = $(if $(value $(2)),$(1) $(call quote,$(value $(2))))
# Each name is quoted for YAML, unless the user has used quotes.
names = $(if $(findstring ',$(1))$(findstring ",$(1)),$(1),'$(subst $(,),'$(,)',$(subst $(,) ,$(,),$(1)))')
GIVEN = $(call option,-f,PARAMS) $(call option,--out,OUT) $(call option,-p datasets,DATA) \
	$(call option,-p decision,DECISION) $(call option,-p costs,COSTS) \
	$(if $(value DROP),-p read_options $(call quote,{drop: [$(call names,$(value DROP))]}))
# Only a run with default parameters writes the committed results.
RUN = $(PY) -m roughkit run $(if $(strip $(GIVEN)),$(GIVEN),--fresh --out results)

all: $(READY) ## Rerun the papers into results/
	$(RUN) --fresh

$(NOTEBOOKS): $(READY)
	$(RUN) $(if $(filter $@,$(PAPERS)),--fresh) $@

$(call notebooks_with,-F .venv-peer): $(PEERS_READY)

verify: $(READY) ## Rerun the papers into a scratch folder, and compare with results/
	$(PY) -m roughkit verify

test: $(DEV_READY) ## Run the tests, but for the slow ones
	$(PY) -m pytest -n 2 --dist worksteal -m "not slow"

test-slow: $(DEV_READY) ## Run the slow tests
	$(PY) -m pytest -n 2 --dist worksteal -m slow

# The lock hides what users get: pip takes the newest libraries, and Colab has old ones.
# Both also get pyarrow, which the lock lacks and which changes how pandas stores text.
test-newest: ## Run the quick tests on the newest libraries, with no lock
	rm -rf .venv-newest
	@$(call create,.venv-newest)
	@$(call install,.venv-newest,-e '.[cluster$(,)dev]' pyarrow)
	$(MAKE) test PYTHON="$(CURDIR)/.venv-newest/bin/python"

test-lowest: ## Run the quick tests on the lowest declared versions
	rm -rf .venv-lowest
	@$(call create,.venv-lowest)
	.venv-lowest/bin/uv pip install -q -p .venv-lowest --resolution lowest-direct \
		-r pyproject.toml --all-extras 'pyarrow>=18.1'
	$(MAKE) test PYTHON="$(CURDIR)/.venv-lowest/bin/python"

lint: $(DEV_READY) ## Run ruff and mypy
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

lab: $(READY) ## Open the notebooks in JupyterLab
	PATH="$$("$(PYTHON)" -c 'import sysconfig; print(sysconfig.get_path("scripts"))'):$$PATH" \
		$(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks $(LAB_ARGS)

lock: .venv/ready ## Pin pyproject.toml's dependencies in requirements.lock
	.venv/bin/uv pip compile -q --universal --no-header --no-annotate --python-version 3.11 --all-extras \
		pyproject.toml -o requirements.lock

clean: ## Remove caches and compiled files; keep all results and the environments
	rm -rf runs/.cache dist .pytest_cache .mypy_cache .ruff_cache .hypothesis
	find roughkit tests notebooks -name __pycache__ -prune -exec rm -rf {} +

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "%-20s %s\n", $$1, $$2}'
	@echo; echo "Each notebook is a target too:"
	@for name in $(NOTEBOOKS); do printf '%-20s %s\n' $$name \
		"$$(sed -n 's/^.*"# //p' notebooks/$$name.ipynb | sed 's/\\n.*//; s/",*$$//; q')"; done
	@echo; echo "Variables: PARAMS=file.yml sets parameters, OUT=dir the output folder, PYTHON=path the interpreter."
	@echo "For your own table: DATA=file.csv [DECISION=name] [COSTS=costs.csv] [DROP=id,name]"

# uv is much faster, but only pip knows of a mirror set in pip's configuration.
install = $(1)/bin/uv pip install -q -p $(1) $(2) || $(1)/bin/python -m pip install -q $(2)
create = $(or $(BASE_PYTHON),$(error roughkit needs Python 3.11 or newer)) -m venv $(1) && $(1)/bin/python -m pip install -q uv

.venv/ready: requirements.lock pyproject.toml
	@echo "Building the environment in .venv"
	@$(call create,.venv)
	@$(call install,.venv,-c requirements.lock -e .)
	@touch $@

# The tools for testing are large, and the papers need none of them.
.venv/dev-ready: .venv/ready
	@$(call install,.venv,-r requirements.lock)
	@touch $@

# The peers import only beside this old scikit-learn, so they cannot share our environment.
$(PEERS_READY):
	@echo "Installing the peers in .venv-peer"
	@rm -f .venv-peer/ready*
	@$(call create,.venv-peer)
	@$(call install,.venv-peer,$(PEERS))
	@touch $@
