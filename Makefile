# `make` generates SET, verifies it in the simulator and prints its cycles. Every target does its
# own set-up.
SET ?= rlwe256
PROFILE ?= fast
PYTHON ?= python3

VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready
HPKE_PEER := $(VENV)/hpke-peer/ready
# On some disks it takes longer to delete a file than to compile it, so the tests' files go to
# memory where there is room for them. Each worker has one core, and the commands that the tests
# start should not compile their Python every time.
IN_MEMORY = $(shell findmnt --noheadings --bytes --output AVAIL,OPTIONS /dev/shm 2>/dev/null | \
	awk '$$1 > 4e9 && !/noexec/ { print "TMPDIR=/dev/shm"; exit }')
PYTEST = $(if $(TMPDIR),,$(IN_MEMORY)) OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	$(BIN)/pytest --numprocesses auto --dist worksteal -o tmp_path_retention_count=1

.PHONY: all test test-all lint sweep generated frames benchmarks avr-tools avr-gcc-14 all-tools clean
.NOTPARALLEL:

all: avr-tools $(READY)
	$(BIN)/rlwe-avr generate $(SET) --profile $(PROFILE) --out build/$(SET)-$(PROFILE)
	$(BIN)/rlwe-avr verify build/$(SET)-$(PROFILE)
	$(BIN)/rlwe-avr bench $(SET) --profile $(PROFILE)

test: avr-tools $(READY)
	$(PYTEST) -m "not slow and not sweep"

test-all: test all-tools $(HPKE_PEER)
	$(PYTEST) -m "slow and not sweep"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

sweep: all-tools $(READY)
	$(PYTEST) -m sweep
	$(BIN)/python -m tools.sweep
	$(BIN)/python -m tools.mutants

generated: $(READY)
	$(BIN)/python -m tools.checked_in

frames: avr-tools avr-gcc-14 $(READY)
	$(BIN)/python -m tools.frames
	$(BIN)/python -m tools.checked_in

benchmarks: all-tools $(READY)
	$(BIN)/python -m tools.benchmarks.page docs/benchmarks.md
	$(BIN)/python -m tools.benchmarks.timings docs/timings.md

avr-tools:
	@sh .ci/install-packages gcc libc6-dev gcc-avr avr-libc libsimavr-dev libelf-dev pkg-config

all-tools: avr-tools avr-gcc-14
	@sh .ci/install-packages g++ clang git valgrind gcc-arm-none-eabi libnewlib-arm-none-eabi \
		arduino-builder arduino-core-avr cmake libclang-rt-dev \
		qemu-user gcc-powerpc-linux-gnu libc6-dev-powerpc-cross mosquitto time
	@command -v npm >/dev/null || sh .ci/install-packages nodejs npm

avr-gcc-14:
	@sh .ci/install-avr-gcc-14

$(READY): pyproject.toml
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || sh .ci/install-packages python3 python3-venv
	@echo "Creating the virtual environment $(VENV) and installing the Python packages"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@

# An independent implementation of HPKE's PSK mode, for the slow tests.
$(HPKE_PEER): $(READY) | all-tools
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) \
		hpke@1.1.7 @panva/hpke-noble@1.1.3
	@touch $@

clean:
	rm -rf build dist $(VENV)
