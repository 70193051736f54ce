# Needs Python 3.11+ and make. If uv is not on the PATH, it is installed under .tools.
# Only `make lint` also needs Node 18.18+ and npm.
PYTHON ?= python3
LOCAL_UV := .tools/bin/uv
UV := $(or $(shell command -v uv),$(LOCAL_UV))
RUN := "$(UV)" run --locked

.PHONY: book serve lab test test-fast lint refresh benchmarks
book serve lab test test-fast lint refresh benchmarks: $(filter $(LOCAL_UV),$(UV))

book:
	$(RUN) overparam build

serve:
	$(RUN) overparam serve

# In an environment of its own, since JupyterLab's packages add seconds to every command's start.
lab:
	UV_PROJECT_ENVIRONMENT=.tools/lab $(RUN) --no-dev --extra lab overparam lab

test:
	$(RUN) pytest --numprocesses auto --dist loadfile

test-fast:
	$(RUN) pytest lib tests -m "not chapters" --numprocesses auto

lint: node_modules
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) python .ci/docstrings.py
	npm run --silent lint

refresh:
	$(RUN) overparam refresh

benchmarks:
	$(RUN) --group benchmarks python benchmarks

$(LOCAL_UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

node_modules: package-lock.json
	npm ci --silent
	touch node_modules
