# `make help` lists the targets. Go programs need none of them: `go build` compiles the same C files
# and embeds the committed kernel images.

BUILD   ?= build
TOOLS   ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cueig
# Each image has two editions, by two compilers: see cuda/kernels/common/image.h.
PINNED  := $(TOOLS)/cuda-12.6
PINNED_BLACKWELL := $(TOOLS)/cuda-13.2.86
# The system's nvcc serves for both, unless it is old enough to miscompile.
SYSTEM_NVCC := $(shell printf '13.2.86\n%s\n' "$$(nvcc --version 2>/dev/null | sed -n 's/.*, V//p')" | sort -VC && command -v nvcc)
NVCC    ?= $(or $(wildcard $(PINNED)/bin/nvcc),$(SYSTEM_NVCC))
NVCC_BLACKWELL ?= $(or $(wildcard $(PINNED_BLACKWELL)/nvidia/cu13/bin/nvcc),$(NVCC))
GO      ?= go
CFLAGS  ?= -O2
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
TARGET  := $(shell $(CC) -dumpmachine)
SYSTEM  := $(if $(findstring mingw,$(TARGET)),windows,linux)

under    = $(sort $(wildcard $(addprefix cuda/,*/$1 */*/$1 */*/*/$1)))
SOURCES := $(call under,*.c)
OBJECTS := $(SOURCES:cuda/%.c=$(BUILD)/obj/%.o)
KERNELS := $(call under,*.cu)
# cuda/kernels/dense/survey.cu has kernels/dense/images/survey.fatbin and survey.blackwell.fatbin.
STEMS   := $(foreach kernel,$(KERNELS:cuda/%.cu=%),$(dir $(kernel))images/$(notdir $(kernel)))
IMAGES  := $(STEMS:=.fatbin) $(STEMS:=.blackwell.fatbin)
# The folder whose images go into the archive.
IMAGE_ROOT := $(if $(NVCC),$(BUILD),cuda)
HASH_FILE  := cgo/cueig/archive_hash.go
# For programs that reach into the library.
RIG    := $(wildcard tools/rig/*.[ch])
LINK_C  = $(CC) -std=gnu11 $(WARNINGS) $(CFLAGS) -Icuda -Itools $(filter-out %.h,$^) \
  $(WRAPPED:%=-Wl,--wrap=%) -ldl -lm -lpthread -o $@

.PHONY: all library tool profile kernel check-cost sparse-product kernels toolkit test pack pack-ptx help clean
.DELETE_ON_ERROR:

all: library tool ## Build the library and the tool (the default)

library: $(BUILD)/libcueig.a $(BUILD)/cueig.h ## Build libcueig.a and cueig.h, compiling the kernels with nvcc

tool: $(BUILD)/libcueig.a $(HASH_FILE) ## Build the tool, linked against libcueig.a
	$(GO) build -tags cueig_archive -o $(BUILD)/cueig ./cmd/cueig

profile: $(BUILD)/profile ## Build a program that times each step of the two-stage solver

kernel: $(BUILD)/kernel ## Build a program that runs, checks and times one kernel

$(BUILD)/profile: tools/profile.c $(RIG) $(BUILD)/libcueig.a
	$(LINK_C)

check-cost: $(BUILD)/check-cost ## Build a benchmark of what the check adds to a solve

$(BUILD)/check-cost: WRAPPED := cueig_audit_matrix cueig_audit_result cueig_device_hear_checks \
  cueig_host_audit_matrix cueig_host_audit_result
$(BUILD)/check-cost: tools/check_cost.c $(RIG) $(BUILD)/libcueig.a
	$(LINK_C)

sparse-product: $(BUILD)/sparse-product ## Build a benchmark of our sparse product beside cuSPARSE's

$(BUILD)/sparse-product: tools/sparse_product.c $(RIG) $(BUILD)/libcueig.a
	$(LINK_C)

$(BUILD)/kernel: $(wildcard tools/kernel/*.[ch]) $(RIG) $(BUILD)/libcueig.a
	$(LINK_C)

test: ## Run the tests
	$(GO) test ./...

# Each test binary holds every image. The other packages reach the GPU only through these, if at all.
PACKED ?= ./cgo/... ./internal/bench/bare
pack: ## Pack the tool, tests and benchmarks, for a GPU host that has no Go
	rm -rf $(BUILD)/pack && GO="$(GO)" scripts/pack $(BUILD)/pack $(PACKED)

pack-ptx: toolkit ## The same with images that hold only PTX, as a card newer than the toolkit would use
	scripts/conda-install $(TOOLS)/cuobjdump-12.6 cuda-version=12.6 cuda-cuobjdump
	rm -rf $(BUILD)/pack-ptx && PATH="$(PINNED)/bin:$(TOOLS)/cuobjdump-12.6/bin:$$PATH" GO="$(GO)" \
	  scripts/pack-ptx $(BUILD)/pack-ptx $(PACKED)

toolkit: ## Install the pinned nvcc 12.6 with micromamba, mamba or conda, and 13.2 update 2 with pip
	scripts/conda-install $(PINNED) cuda-version=12.6 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev
	test -d $(PINNED_BLACKWELL) || python3 -m pip install --quiet --disable-pip-version-check --no-deps \
	  --target $(PINNED_BLACKWELL) $(patsubst %,nvidia-%==13.2.86,cuda-nvcc nvvm cuda-crt cuda-runtime)

kernels: $(IMAGES:%=$(BUILD)/%) ## Refresh the committed images whose sources have changed, with the pinned nvcc
	@"$(NVCC)" --version | grep -q 'release 12\.6' && "$(NVCC_BLACKWELL)" --version | grep -q 'V13\.2\.86' || \
	  { echo "This needs nvcc 12.6 and 13.2.86: make toolkit"; exit 1; }
	@cd cuda && for image in $(IMAGES:.fatbin=); do \
	  sha256sum --check --status $$image.sha256 2>/dev/null || \
	    install -D -m 644 -t $$(dirname $$image) $(abspath $(BUILD))/$$image.fatbin $(abspath $(BUILD))/$$image.sha256; \
	done

# Beside each image go the hashes of every file of ours that it was made from, and then its own. A
# second compilation could not vouch for it: nvcc's PTX can differ from run to run.
# The arguments are the compiler and its file of flags.
define compile_image
@test -n "$1" || { echo "There is no nvcc: make toolkit"; exit 1; }
@mkdir -p $(@D)
"$1" -ccbin $(CXX) --options-file $2 -Icuda -Werror all-warnings \
  -MMD -MP -MF $(@:.fatbin=.d) -fatbin $< -o $@
@{ grep -o ' cuda/[^ ]*' $(@:.fatbin=.d); echo ' $2'; } | \
  sed 's|^ cuda/||' | LC_ALL=C sort -u | (cd cuda && xargs sha256sum) >$(@:.fatbin=.sha256)
@cd $(BUILD) && sha256sum $(@:$(BUILD)/%=%) >>$(@:$(BUILD)/%.fatbin=%.sha256)
endef

.SECONDEXPANSION:
$(BUILD)/%.blackwell.fatbin: cuda/$$(subst /images/,/,$$*).cu cuda/kernels/nvcc.blackwell.flags
	$(call compile_image,$(NVCC_BLACKWELL),cuda/kernels/nvcc.blackwell.flags)
$(BUILD)/%.fatbin: cuda/$$(subst /images/,/,$$*).cu cuda/kernels/nvcc.flags
	$(call compile_image,$(NVCC),cuda/kernels/nvcc.flags)

$(filter %/images.o,$(OBJECTS)): $(IMAGES:%=$(IMAGE_ROOT)/%)
$(BUILD)/obj/%.o: cuda/%.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(WARNINGS) $(CFLAGS) -I$(IMAGE_ROOT) -Icuda -MMD -MP -c $< -o $@

# Objects of one name come from several folders: q appends each, where r would keep only the last.
$(BUILD)/libcueig.a: $(OBJECTS)
	$(if $(NVCC),,@echo "There is no nvcc that is known to be sound, so the archive holds the committed images. See: make toolkit")
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/cueig.h: cuda/cueig.h
	@mkdir -p $(@D)
	cp $< $@

# Go's build cache cannot see the archive, so this changes the package whenever the archive changes.
$(HASH_FILE): $(BUILD)/libcueig.a
	printf '// Code generated by make. DO NOT EDIT.\n\n//go:build cueig_archive\n\npackage cueig\n\nvar archiveHash = "%s"\n' \
	  "$$(sha256sum <$< | cut -d' ' -f1)" >$@

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## /{printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

clean: ## Remove what make built
	rm -rf $(BUILD) $(HASH_FILE)

include packaging/install.mk api/api.mk scripts/checks.mk scripts/delivery.mk scripts/sanitizers.mk
include scripts/mpi.mk
include testdata/emulator/emulator.mk testdata/faults/faults.mk

-include $(wildcard $(OBJECTS:.o=.d) $(IMAGES:%.fatbin=$(BUILD)/%.d))
