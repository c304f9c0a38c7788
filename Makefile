BIN := .venv/bin
# Debian installs nats-server in /usr/sbin, which an ordinary user's PATH leaves out.
export PATH := $(PATH):/usr/sbin

.PHONY: demo test bench chaos fuzz worker-image constraints nats-server

demo: .venv/.runtime nats-server
	@$(BIN)/bobbin demo

# A third process uses the cores while the other two wait, as many tests do.
test: .venv/.development nats-server
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 3 --dist loadgroup

bench: .venv/.development nats-server
	$(BIN)/python -m benchmarks.speed

chaos: .venv/.development nats-server
	$(BIN)/python -m tests.chaos

# Atheris is not among the development dependencies, since it has wheels for few platforms.
fuzz: .venv/.development
	$(BIN)/pip install --quiet atheris==3.0.0
	$(BIN)/python -m tests.fuzz

# For running without Compose, which builds its own.
worker-image:
	docker build --tag bobbin-worker --file worker-image/Dockerfile .

# Keeps the pins that still fit. To upgrade them all: make constraints UV_FLAGS=--upgrade
constraints: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(UV_FLAGS)

nats-server:
	@command -v nats-server >/dev/null || scripts/install-packages nats-server

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.runtime

# Not pinned here, since this must work when the pins are what is broken.
$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install --quiet uv

$(BIN)/pip:
	@scripts/create-venv
