# `make reproduce` builds the book and `make test` checks the code. Both set up what they need.

.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: reproduce pdf test serve lab readme data survey coverage benchmark lock clean

PYTHON ?= python3
# An active conda environment made from environment.yml takes the place of .venv.
ENV := $(if $(filter medbp,$(notdir $(CONDA_PREFIX))),$(CONDA_PREFIX),.venv)
BIN := $(ENV)/bin
READY := $(ENV)/.medbp-ready

# One notebook runs on each core; on a large machine each also gets several processes.
CORES ?= $(shell getconf _NPROCESSORS_ONLN)
JOBS := $(shell echo $$(( ($(CORES) + 3) / 4 )))
MAKEFLAGS += --jobs=$(if $(filter clean,$(MAKECMDGOALS)),1,$(CORES)) --no-builtin-rules
export OPENBLAS_NUM_THREADS := 1
export OMP_NUM_THREADS := 1
export JUPYTER_PATH := $(abspath $(ENV))/share/jupyter
export PATH := $(abspath $(BIN)):$(PATH)
unexport PYTHONDONTWRITEBYTECODE MPLBACKEND

# Slowest first, so that no core waits at the end.
RUNS := colon-trial lesson-when wisconsin nhanes bladder-simulated tcga-coad bladderbatch lesson-noise mimic-demo lesson-trainers
LESSONS := $(patsubst notebooks/%.py,%,$(wildcard notebooks/lesson-*.py))
COHORTS := $(patsubst data/%/study.toml,%,$(wildcard data/*/study.toml))
RUNS += $(filter-out $(RUNS),$(COHORTS) $(LESSONS))
NOTEBOOKS := $(patsubst %.py,%.ipynb,$(wildcard notebooks/*.py))
RESULTS := $(RUNS:%=build/%/results.json)
SAMPLES := $(patsubst book/samples/%.toml,build/sample-%/results.json,$(wildcard book/samples/*.toml))
SOURCE := $(shell find src -type f -not -path '*/__pycache__/*')
# A folder's time changes when a page is removed from it, so the folders count too.
PAGES := $(shell find book/* -not -path 'book/_build*' -not -path 'book/notebooks*' -not -path '*__pycache__*' -not -name _ext)
BOOK := book/_build/html/index.html
PDF := book/_build/html/medbp.pdf

reproduce: $(BOOK) $(NOTEBOOKS)
	@echo "The book is at $(BOOK)"

# Any Python can fetch uv, which then finds or downloads the one in .python-version.
$(READY): requirements.lock pyproject.toml .python-version
	$(PYTHON) -m venv build/uv
	build/uv/bin/pip install --quiet uv==0.14.1
	test $(ENV) != .venv || build/uv/bin/uv venv --quiet --seed --clear $(ENV)
	build/uv/bin/uv pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes -r requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable .
	touch $@

# Compile once, before several processes each try to.
build/.kernels: $(filter src/medbp/network/%,$(SOURCE)) $(READY)
	@mkdir -p build
	@$(BIN)/python -c "import medbp.network as n; n.compile_kernels(lambda: print('Compiling the network kernels'))"
	@touch $@

notebooks/%.ipynb: notebooks/%.py $(READY)
	@$(BIN)/jupytext --quiet --to ipynb --output - $< > $@

# A cohort's results depend on its notebook, its folder, any table that it borrows, and the package.
spec_value = $(shell sed -n 's/^$(2) *= *"\([^"]*\)".*/\1/p' data/$(1)/study.toml)
$(COHORTS:%=build/%/results.json): build/%/results.json: data/%/study.toml $$(wildcard data/$$*/*.csv) \
		$$(addprefix data/$$*/,$$(call spec_value,$$*,external)) notebooks/$$(call spec_value,$$*,study).py \
		$(SOURCE) build/.kernels
	@$(BIN)/medbp run $< --out $(@D) --jobs $(JOBS)

$(LESSONS:%=build/%/results.json): build/%/results.json: notebooks/%.py $(SOURCE) build/.kernels
	@$(BIN)/python book/_ext/run_lesson.py $(@D) $(JOBS)

$(SAMPLES): build/sample-%/results.json: book/samples/%.toml book/samples/en.csv book/guide/example.csv \
		notebooks/colorectal.py $(SOURCE) build/.kernels
	@$(BIN)/medbp run $< --out $(@D) --quick --jobs 1

# Without --all, a page that failed once would pass the next time.
$(BOOK): $(RESULTS) $(SAMPLES) $(PAGES) $(wildcard data/*/README.md benchmarks/*.json) survey/results.json survey/cohorts.toml
	@echo "Building the book"
	@rm -rf book/_build
	@$(BIN)/python book/_ext/notebook_pages.py
	@$(BIN)/jupyter-book build book -W -n --keep-going --all -q > build/book.log 2>&1 || { cat build/book.log; exit 1; }

pdf: $(PDF)
	@echo "The PDF is at $(PDF)"

$(PDF): $(BOOK)
	@$(BIN)/python book/_ext/pdf.py $@

test: build/.kernels
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --quiet --numprocesses $(CORES) --dist loadfile

serve: $(BOOK)
	$(BIN)/python -m http.server 8000 --bind 127.0.0.1 --directory $(<D)

lab: $(NOTEBOOKS)
	$(BIN)/jupyter lab notebooks

readme: $(RESULTS)
	$(BIN)/python book/_ext/readme.py

data: $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --target build/data-tools -r data/requirements.txt
	set -e; for script in data/*/prepare.py; do PYTHONPATH=data:build/data-tools $(BIN)/python $$script; done

survey: build/.kernels
	$(BIN)/python -m survey.run --jobs $(CORES)

coverage: build/.kernels
	$(BIN)/python benchmarks/intervals.py

# The peers get an environment of their own. The two variables, where set, would handicap their BLAS.
build/peers/.ready: benchmarks/requirements.txt | $(READY)
	$(BIN)/python -m venv build/peers
	build/peers/bin/pip install --quiet -r $<
	touch $@

benchmark: build/peers/.ready $(BOOK)
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/trainers.py build/peers/bin/python
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/comparison.py
	$(BIN)/python benchmarks/commands.py

lock: $(READY)
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --generate-hashes --upgrade \
		--custom-compile-command "make lock" --output-file requirements.lock

clean:
	rm -rf build book/_build book/notebooks notebooks/*.ipynb
