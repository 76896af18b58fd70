# The front door. `make help` lists the targets; most of them call the `tessera` command.

.DEFAULT_GOAL := help
.NOTPARALLEL:

VENV := .venv/bin
BUILD ?= build
export PYTHONDONTWRITEBYTECODE := 1

# A user's values reach the command through the environment, where neither make nor the shell
# interprets them: $(call options,ONLY SEED) gives --only="$ONLY" --seed="$SEED" if both are set.
OPTIONS := BATCH BAUD BOARD BUILD CAMPAIGN CONFIG CYCLES DEBUG EVAL FACTOR FILE GAIN GDB INJECTIONS INPUT \
	ISA LIST MASKS MODEL NOISE ONLY OP ORDER OUT PART PORT POWER PROTOCOL REPLAY SAMPLES SCHEDULER SEED SET \
	SIGNALS SRC TRACE TRACES VARIANT WAVES WINDOW WITH WORKERS
# Shells often export these names for other programs, so they count only on the command line.
$(foreach name,DEBUG GDB LIST PORT,$(if $(filter environment,$(origin $(name))),$(eval $(name) :=)))
$(foreach name,$(OPTIONS),$(eval override export $(name) := $$(value $(name))))
options = $(foreach name,$(1),$(if $($(name)),--$(shell echo $(name) | tr A-Z a-z)="$$$(name)"))
ON_TARGET := BAUD BOARD BUILD CONFIG CYCLES ONLY PORT SEED WITH
PLAN := BUILD FACTOR LIST ONLY SCHEDULER SEED WORKERS
BITSTREAM := BAUD BOARD BUILD CONFIG DEBUG EVAL PART SEED

.PHONY: help setup installed bench sliced fused charts kat run leakage curve campaigns evaluate capture cpa faults compile arx-asm list prove glitch area fit compare-arx savings report baseline test lint format bitstream flash debug emulate test-slow benchmark reference

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo 'ONLY= takes names or globs, separated by commas. Most targets also take'
	@echo 'BOARD=verilator SEED=0 WITH=your/cipher CONFIG=default CYCLES=limit BUILD=build'

setup: ## Install the system and Python packages; safe to repeat
	@tools/setup.sh

installed:
	@test -x $(VENV)/tessera || { echo 'error: not installed yet: run `make setup`' >&2; exit 1; }

bench: installed ## Measure cycles and sizes [ONLY= OP=]
	@$(VENV)/tessera bench $(call options,$(ON_TARGET) OP)

sliced: installed ## Check and measure every sliced AES, Ascon and GIFT, and two of each other cipher
	@$(VENV)/tessera bench $(call options,BOARD BUILD CONFIG CYCLES SEED) \
	  --only='aes/sliced*,ascon/sliced*,gift/sliced*,*/sliced-d1r1t1,*/sliced-d2r2t2'

fused: installed ## The same for the fused variants
	@$(VENV)/tessera bench $(call options,BOARD BUILD CONFIG CYCLES SEED) \
	  --only='aes/fused*,ascon/fused*,gift/fused*,*/fused-d2r2t2,*/fused-d4r1t1'

charts: installed ## Chart the results of `make bench ONLY=transpose` [OUT=x.png|x.svg|x.pdf]
	@$(VENV)/tessera plot-transpose $(call options,BOARD BUILD CONFIG OUT)

kat: installed ## Run a known-answer file: ONLY= FILE=
	@$(VENV)/tessera kat $(call options,$(ON_TARGET) FILE)

run: installed ## Run your program: SRC= [ONLY=cipher/to-link INPUT= TRACE=file WAVES=file.vcd]
	@$(VENV)/tessera run $(call options,$(ON_TARGET) SRC INPUT TRACE WAVES)

leakage: installed ## Find leaks: ONLY= or FILE= [OP= TRACES= MODEL= ORDER= MASKS=off POWER= WINDOW= SCHEDULER= WORKERS=]
	@$(VENV)/tessera leakage $(call options,$(ON_TARGET) OP TRACES MODEL ORDER MASKS POWER WINDOW SCHEDULER WORKERS FILE)

curve: installed ## Plot |t| against traces in both power models: ONLY= [OP= TRACES= ORDER= SIGNALS= WINDOW=]
	@$(VENV)/tessera curve $(call options,$(ON_TARGET) OP TRACES ORDER SIGNALS WINDOW SCHEDULER WORKERS)

campaigns: installed ## Repeat the long leakage and fault campaigns of the manual [ONLY=group]
	@$(VENV)/tessera campaigns $(call options,$(PLAN))

evaluate: installed ## Repeat every measurement and rewrite the manual's tables [ONLY=groups LIST=1 FACTOR= SCHEDULER= WORKERS=]
	@$(VENV)/tessera evaluate $(call options,$(PLAN))

capture: installed ## Record power traces: [ONLY= OUT= TRACES= OP= CAMPAIGN= MASKS=off WINDOW= PROTOCOL= GAIN= SAMPLES= BATCH= NOISE=]
	@$(VENV)/tessera capture $(call options,$(ON_TARGET) OUT OP TRACES NOISE MASKS WINDOW SCHEDULER WORKERS \
	  BATCH CAMPAIGN GAIN PART PROTOCOL SAMPLES)

cpa: installed ## Recover an AES key from power traces: FILE= [OUT=plot.png]
	@$(VENV)/tessera cpa $(call options,BUILD FILE OUT)

faults: installed ## Inject faults: ONLY= [MODEL=skip OP= INJECTIONS= WINDOW= OUT= REPLAY=run WAVES=]
	@$(VENV)/tessera faults $(call options,$(ON_TARGET) MODEL OP INJECTIONS WINDOW OUT REPLAY WAVES SCHEDULER WORKERS)

bitstream: installed ## Build a board's bitstream: BOARD= [EVAL=1 DEBUG=0 PART= BAUD=]
	@$(VENV)/tessera bitstream $(call options,$(BITSTREAM))

flash: installed ## Build it if need be, and load it into the FPGA: BOARD=
	@$(VENV)/tessera flash $(call options,$(BITSTREAM))

debug: installed ## Start OpenOCD and GDB on a program: [SRC= ONLY= GDB=script]
	@$(VENV)/tessera debug $(call options,$(ON_TARGET) SRC GDB)

emulate: installed ## Simulate a board's top level behind a serial port: BOARD= [BAUD=]
	@$(VENV)/tessera emulate $(call options,$(BITSTREAM))

compile: installed ## Bitslice a Verilog circuit: SRC= [VARIANT=d2r2t1 ISA=base SET=port=value OUT=folder]
	@$(VENV)/tessera compile $(call options,SRC VARIANT ISA SET OUT BUILD)

arx-asm: installed ## Assemble programs for the ARX element: SRC= [OUT=file.s]
	@$(VENV)/tessera arx-asm $(call options,SRC OUT)

list: installed ## List the implementations
	@$(VENV)/tessera list $(call options,BUILD ONLY WITH)

prove: installed ## Prove the extensions and the register file correct [ONLY=]
	@$(VENV)/tessera prove $(call options,BUILD ONLY)

glitch: installed ## Check the synthesised gadgets against glitches [ONLY= TRACES=]
	@$(VENV)/tessera glitch $(call options,BUILD ONLY SEED TRACES)

area: installed ## Synthesise the core and check its area [ONLY=]
	@$(VENV)/tessera area $(call options,BUILD ONLY)

fit: installed ## Check that the SoC, or a board's design, fits its FPGA [BOARD= CONFIG= PART=]
	@$(VENV)/tessera fit $(call options,$(BITSTREAM))

compare-arx: installed ## Compare the ARX element with fixed Pi-Cipher datapaths [ONLY=]
	@$(VENV)/tessera compare-arx $(call options,BUILD ONLY SEED)

savings: installed ## Count the instructions and registers that Xskiva saves
	@$(VENV)/tessera savings $(call options,BUILD)

report: installed ## Gather all results in one HTML page [ONLY= BOARD= OUT=page.html]
	@$(VENV)/tessera report $(call options,BOARD BUILD ONLY OUT)

baseline: installed ## Record the present cycles as those that the tests expect
	@$(VENV)/tessera bench --write-baseline=bench/baseline.csv $(call options,BUILD) \
	  --only='*,aes/simd4,aes/sliced-d?r1t1,ascon/sliced-d?r1t1,gift/sliced-d?r1t1,aes/fused-d?r1t1,ascon/fused-d?r1t1,gift/fused-d?r1t1'

# The tests start the command hundreds of times, so its bytecode is kept, outside the sources.
PYTEST = PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX="$$PWD/build/cache/python" \
	$(VENV)/pytest --numprocesses=auto --dist=worksteal

test: installed ## Run the tests
	@$(PYTEST) -m 'not slow'

test-slow: installed ## Run the tests that take too long for `make test`
	@$(PYTEST) -m slow

C_SOURCES = $(shell find bench boards bsp ciphers drivers examples gadgets sim tests \
	-name '*.c' -o -name '*.h' -o -name '*.cpp')
FPGA_BOARDS = $(filter-out verilator,$(patsubst boards/%/board.mk,%,$(wildcard boards/*/board.mk)))
LIST_CONFIGS = from tessera.toolchain import rtl; \
	print(*(config.assignments for config in rtl.configs().values()), sep="\n")

lint: installed ## Run the linters
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy tools ciphers bench examples
	$(VENV)/lint-imports --no-cache
	@echo clang-format; clang-format --dry-run --Werror $(C_SOURCES)
	configs=$$($(VENV)/python -c '$(LIST_CONFIGS)') && echo "$$configs" | while read -r config; do \
	  $(MAKE) --silent --file=sim/soc/soc.mk TESSERA=. PARAMETERS="$$config" lint || exit; \
	done
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && for board in $(FPGA_BOARDS); do \
	  $(MAKE) --silent --directory="$$folder" --file=$(CURDIR)/sim/emulator/emulator.mk \
	    TESSERA=$(CURDIR) BOARD=$$board lint || exit; \
	done
	for top in datapaths pi_star_fit_top arx_fit_top; do \
	  $(MAKE) --silent --file=sim/datapaths/datapaths.mk TESSERA=. TOP=$$top lint || exit; \
	done
	$(MAKE) --silent --file=tests/rtl/core/skiva_unit.mk TESSERA=. lint
	for circuit in ciphers/*/circuit.v examples/*.v; do \
	  verilator --lint-only -Wall -Wno-DECLFILENAME -Wno-MULTITOP --relative-includes $$circuit || exit; \
	done

benchmark: installed ## Time `make leakage` on this machine [BESIDE=another/checkout]
	@$(VENV)/python tools/benchmark.py $(BESIDE)

reference: installed ## Rewrite the manual's command and Python references from the code
	@$(VENV)/python tools/reference.py

format: installed ## Format the Python, C and C++ sources
	$(VENV)/ruff format .
	@clang-format -i $(C_SOURCES)
