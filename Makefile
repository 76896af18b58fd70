# The front door. `make help` lists the targets; most of them call the `tessera` command.

.DEFAULT_GOAL := help
.NOTPARALLEL:

# This comes first, since `override` below hides where a variable came from.
override from = $(foreach name,$(.VARIABLES),$(if $(filter $(1),$(origin $(name))),$(name)))
given := $(call from,command)
exported := $(call from,environment)

VENV := .venv/bin
BUILD ?= build
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
export PYTHONDONTWRITEBYTECODE := 1

# The options that each target takes
MACHINE := BAUD BOARD BUILD CC CONFIG CORE CYCLES PORT SEED WITH
CAMPAIGNS := $(MACHINE) ONLY OP SCHEDULER WINDOW WORKERS
takes.bench := $(MACHINE) ONLY OP
takes.profile := $(takes.bench)
takes.sliced := $(MACHINE) OP
takes.fused := $(takes.sliced)
takes.charts := BOARD BUILD CONFIG OUT
takes.kat := $(MACHINE) ONLY FILE
takes.run := $(MACHINE) ONLY INPUT SRC TRACE WAVES
takes.leakage := $(CAMPAIGNS) FILE MASKS MODEL ORDER POWER TRACES
takes.repair := $(MACHINE) MODEL ONLY OP OUT SCHEDULER TRACES WORKERS
takes.curve := $(CAMPAIGNS) ORDER SIGNALS TRACES
takes.campaigns := BUILD FACTOR LIST ONLY SCHEDULER SEED WORKERS
takes.evaluate := $(takes.campaigns)
takes.capture := $(CAMPAIGNS) BATCH CAMPAIGN GAIN MASKS NOISE OUT PART PROTOCOL SAMPLES TRACES
takes.cpa := BUILD FILE OUT
takes.faults := $(CAMPAIGNS) FAULTS INJECTIONS MODEL OUT REPLAY WAVES
takes.bitstream := BAUD BOARD BUILD CONFIG DEBUG EVAL PART SEED
takes.flash := $(takes.bitstream)
takes.fit := $(takes.bitstream)
takes.doctor := BAUD BOARD BUILD CONFIG PORT
takes.emulate := $(takes.bitstream) TESSERA_ENTROPY
takes.debug := BOARD BUILD CC CONFIG GDB JTAG_ADAPTER ONLY SEED SRC WITH
takes.compile := BUILD ISA OUT SET SRC VARIANT
takes.arx-asm := OUT SRC
takes.list := BUILD ONLY WITH
takes.prove := BUILD ONLY
takes.glitch := BUILD ONLY SEED TRACES
takes.area := BUILD ONLY
takes.compare-arx := BUILD ONLY SEED
takes.savings := BUILD
takes.report := BOARD BUILD ONLY OUT WITH
takes.baseline := BUILD
takes.benchmark := BESIDE

TARGETS := help setup udev doctor bench profile sliced fused charts kat run leakage repair curve campaigns evaluate capture cpa faults compile arx-asm list prove glitch area fit compare-arx savings report baseline test lint format bitstream flash debug emulate test-slow benchmark reference
.PHONY: $(TARGETS) installed

# A mistake on the command line stops make before anything runs.
goals := $(or $(MAKECMDGOALS),help)
taken_by = $(sort BUILD $(foreach goal,$(1),$(takes.$(goal))))
$(foreach goal,$(filter-out $(TARGETS),$(goals)),$(error there is no target $(goal); `make help` lists them))
refused := $(filter-out $(call taken_by,$(goals)) VENV PYTHONDONTWRITEBYTECODE,$(given))
$(if $(refused),$(error `make $(goals)` does not take $(refused:%=%=); it takes $(addsuffix =,$(call taken_by,$(goals)))))

# Options may also come from the environment, except names that shells export for other programs.
# The command leaves out such an option, rather than refuse it, if it does not go with the others.
$(foreach name,$(filter DEBUG GDB LIST PORT WINDOW,$(exported)) $(filter-out $(given),CC),$(eval $(name) :=))
export TESSERA_OPTIONAL = $(filter $(exported),$(takes.$@))

# A user's values reach the command through the environment, where neither make nor the shell
# interprets them: $(options) gives --only="$ONLY" --seed="$SEED" if both are taken and set.
AS_FLAGS := $(filter-out JTAG_ADAPTER TESSERA_ENTROPY,$(call taken_by,$(TARGETS)))
$(foreach name,$(AS_FLAGS),$(eval override export $(name) := $$(value $(name))))
options = $(foreach name,$(filter $(AS_FLAGS),$(takes.$@)),$(if $($(name)),--$(shell echo $(name) | tr A-Z a-z)="$$$(name)"))

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo 'ONLY= takes names or globs, separated by commas. Most targets also take'
	@echo 'BOARD=verilator SEED=0 WITH=your/cipher CONFIG=default CC=clang CORE=ibex CYCLES=limit BUILD=build'
	@echo 'docs/reference/commands.md has every option.'

setup: ## Install the system and Python packages; safe to repeat
	@tools/setup.sh

udev: ## Let your user open the boards and the scope; it asks for sudo
	$(SUDO) install -m 644 boards/60-tessera.rules /etc/udev/rules.d/
	$(SUDO) udevadm control --reload
	$(SUDO) udevadm trigger --subsystem-match=usb --subsystem-match=tty

doctor: installed ## Check the chain from the tools to the scope, and name what is broken [BOARD= PORT=]
	@$(VENV)/tessera doctor $(options)

installed:
	@test -x $(VENV)/tessera || { echo 'error: not installed yet: run `make setup`' >&2; exit 1; }

bench: installed ## Measure cycles and sizes [ONLY= OP=]
	@$(VENV)/tessera bench $(options)

profile: installed ## Show where the cycles go, by function and line: ONLY= [OP=]
	@$(VENV)/tessera profile $(options)

sliced: installed ## Check and measure every sliced AES, Ascon and GIFT, and two of each other cipher
	@$(VENV)/tessera bench $(options) \
	  --only='aes/sliced*,ascon/sliced*,gift/sliced*,*/sliced-d1r1t1,*/sliced-d2r2t2'

fused: installed ## The same for the fused variants
	@$(VENV)/tessera bench $(options) \
	  --only='aes/fused*,ascon/fused*,gift/fused*,*/fused-d2r2t2,*/fused-d4r1t1'

charts: installed ## Chart the results of `make bench ONLY=transpose` [OUT=x.png|x.svg|x.pdf]
	@$(VENV)/tessera plot-transpose $(options)

kat: installed ## Run a known-answer file: ONLY= FILE=
	@$(VENV)/tessera kat $(options)

run: installed ## Run your program: SRC= [ONLY=cipher/to-link INPUT= TRACE=file WAVES=file.vcd]
	@$(VENV)/tessera run $(options)

leakage: installed ## Find leaks: ONLY= or FILE= [OP= TRACES= MODEL= ORDER= MASKS=off POWER= WINDOW= SCHEDULER= WORKERS=]
	@$(VENV)/tessera leakage $(options)

repair: installed ## Rewrite leaking code as a clean variant: WITH= [ONLY= OUT= OP= TRACES= MODEL=]
	@$(VENV)/tessera repair $(options)

curve: installed ## Plot |t| against traces in both power models: ONLY= [OP= TRACES= ORDER= SIGNALS= WINDOW=]
	@$(VENV)/tessera curve $(options)

campaigns: installed ## Repeat the long leakage and fault campaigns of the manual [ONLY=group]
	@$(VENV)/tessera campaigns $(options)

evaluate: installed ## Repeat the manual's measurements and rewrite its tables [ONLY=groups LIST=1 FACTOR= SCHEDULER= WORKERS=]
	@$(VENV)/tessera evaluate $(options)

capture: installed ## Record power traces: [ONLY= OUT= TRACES= OP= CAMPAIGN= MASKS=off WINDOW= PROTOCOL= GAIN= SAMPLES= BATCH= NOISE=]
	@$(VENV)/tessera capture $(options)

cpa: installed ## Recover an AES key from power traces: FILE= [OUT=plot.png]
	@$(VENV)/tessera cpa $(options)

faults: installed ## Inject faults: ONLY= [MODEL=skip FAULTS=2 OP= INJECTIONS= WINDOW= OUT= REPLAY=run WAVES=]
	@$(VENV)/tessera faults $(options)

bitstream: installed ## Build a board's bitstream: BOARD= [EVAL=1 DEBUG=0 PART= BAUD=]
	@$(VENV)/tessera bitstream $(options)

flash: installed ## Build it if need be, and load it into the FPGA: BOARD=
	@$(VENV)/tessera flash $(options)

debug: installed ## Start OpenOCD and GDB on a program: [SRC= ONLY= GDB=script]
	@$(VENV)/tessera debug $(options)

emulate: installed ## Simulate a board's top level behind a serial port: BOARD= [BAUD=]
	@$(VENV)/tessera emulate $(options)

compile: installed ## Bitslice a Verilog circuit: SRC= [VARIANT=d2r2t1 ISA=base SET=port=value OUT=folder]
	@$(VENV)/tessera compile $(options)

arx-asm: installed ## Assemble programs for the ARX element: SRC= [OUT=file.s]
	@$(VENV)/tessera arx-asm $(options)

list: installed ## List the implementations
	@$(VENV)/tessera list $(options)

prove: installed ## Prove the extensions and the register file correct [ONLY=]
	@$(VENV)/tessera prove $(options)

glitch: installed ## Check the masked instructions against glitches [ONLY= TRACES=]
	@$(VENV)/tessera glitch $(options)

area: installed ## Synthesise the core and check its area [ONLY=]
	@$(VENV)/tessera area $(options)

fit: installed ## Check that the SoC, or a board's design, fits its FPGA [BOARD= CONFIG= PART=]
	@$(VENV)/tessera fit $(options)

compare-arx: installed ## Compare the ARX element with fixed Pi-Cipher datapaths [ONLY=]
	@$(VENV)/tessera compare-arx $(options)

savings: installed ## Count the instructions and registers that Xskiva saves
	@$(VENV)/tessera savings $(options)

report: installed ## Write the results as one HTML page; to hand over, give ONLY= or WITH= [BOARD= OUT=page.html]
	@$(VENV)/tessera report $(options)

baseline: installed ## Record the present cycles as those that the tests expect
	@$(VENV)/tessera bench --write-baseline=bench/baseline.csv $(options) \
	  --only='*,aes/simd4,aes/sliced-d?r1t1,ascon/sliced-d?r1t1,gift/sliced-d?r1t1,aes/fused-d?r1t1,ascon/fused-d?r1t1,gift/fused-d?r1t1'

# The tests start the command hundreds of times, so its bytecode is kept, outside the sources.
PYTEST = PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX="$$PWD/build/cache/python" \
	$(VENV)/pytest --numprocesses=auto --dist=worksteal

test: installed ## Run the tests
	@$(PYTEST) -m 'not slow'

test-slow: installed ## Run the tests that take too long for `make test`
	@$(PYTEST) -m slow

C_SOURCES = $(shell find bench boards bsp ciphers drivers examples gadgets modes sim tests \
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
