PYTHON ?= python3
BIN := .venv/bin
# Django's checks must not touch the real data folder.
MANAGE := FLAWLINE_HOME=.manage_cache $(BIN)/python manage.py
CLIENT := frontend/src/api/schema.d.ts
# These run a second time, on PostgreSQL, Redis and S3.
ON_SERVICES := tests/annotations/test_labels.py tests/annotations/test_importing.py tests/platform/test_projects.py \
	tests/platform/test_jobs.py tests/platform/test_nul.py tests/platform/test_queries.py

# The tests start hundreds of processes, and each would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE
TESTS := not thorough

.PHONY: demo test test-all test-python test-pages test-services check frontend api-client messages requirements

demo: .venv/installed frontend
	$(BIN)/flawline demo $(ARGS)

test: test-python check test-pages test-services

test-all: TESTS :=
test-all: test

test-python: .venv/installed frontend
	$(BIN)/pytest -n 2 --dist loadfile -m "$(TESTS)"

test-pages: frontend/node_modules/.installed
	cd frontend && npm test

test-services: check
	$(BIN)/pytest --plant $(ON_SERVICES)

check: .venv/installed frontend/node_modules/.installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	FLAWLINE_HOME=.manage_cache $(BIN)/mypy
	$(BIN)/lint-imports
	$(MANAGE) makemigrations --check --dry-run
	$(MAKE) api-client CLIENT=.manage_cache/schema.d.ts
	@cmp .manage_cache/schema.d.ts $(CLIENT) || { echo "The API client is out of date: run make api-client"; exit 1; }
	cd frontend && npm run typecheck && npm run lint

frontend: frontend/node_modules/.installed
	cd frontend && npm run build

api-client:
	$(MANAGE) spectacular --fail-on-warn --format openapi-json --file .manage_cache/schema.json
	frontend/node_modules/.bin/openapi-typescript .manage_cache/schema.json --default-non-nullable=false -o $(CLIENT)

messages:
	$(MANAGE) compilemessages --ignore .venv --ignore frontend

requirements:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate -q \
		--custom-compile-command "make requirements" -o requirements.txt

.venv/installed: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(PIP_OPTIONS) -r requirements.txt
	$(BIN)/pip install --no-deps --no-build-isolation -e .
	touch $@

frontend/node_modules/.installed: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund
	touch $@
