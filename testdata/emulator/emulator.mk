# The emulator, a test double that runs the GPU back end on the CPU: see emulator.h.

EMULATOR := $(BUILD)/emulator
EMULATOR_OBJECTS := $(addprefix $(EMULATOR)/obj/,scheduler.o runtime.o libraries.o $(KERNELS:cuda/%=%.o))
EMULATOR_CXX := $(CXX) -std=gnu++17 -O2 -g1 -march=native -Icuda -fPIC -fvisibility=hidden \
  -fno-strict-aliasing -Wall -Wextra -Wno-missing-field-initializers -MMD -MP
EMULATOR_CHECKS ?= -fsanitize=alignment,bounds,signed-integer-overflow -fno-sanitize-recover=all
# -fno-weak keeps each file's templates and inline functions to itself, as in separate images.
EMULATOR_NVCC := $(EMULATOR_CXX) $(EMULATOR_CHECKS) -fno-weak -Wno-unknown-pragmas \
  -Wno-sign-compare -Wno-maybe-uninitialized -include testdata/emulator/device.h -x c++
EMULATED := LD_LIBRARY_PATH="$(abspath $(EMULATOR))" CUEIG_CUDA_PATH="$(abspath $(EMULATOR))" \
  CUEIG_REQUIRE_GPU=1
TESTS ?= .

.PHONY: emulator test-emulated test-c

emulator: $(EMULATOR)/libcuda.so.1 ## Build stand-ins for NVIDIA's libraries, which run kernels on the CPU

test-emulated: emulator ## Run the short tests on the emulator (TESTS=pattern picks some)
	$(EMULATED) $(GO) test -short -count=1 -timeout 20m -run '$(TESTS)' \
	  -skip '/(builtin|lapack)' ./cgo/...

# The tests in C, which reach what Go cannot. Each is a program.
CHECKS := $(patsubst testdata/%.c,$(BUILD)/%,$(wildcard testdata/checks/*.c))

test-c: emulator $(CHECKS) $(BUILD)/kernel ## Run the tests in C, and check every kernel's stage, on the emulator
	for check in $(CHECKS); do $(EMULATED) $$check || exit; done
	$(EMULATED) $(BUILD)/kernel all float64:130 complex128:70 float32:130 complex64:70

$(BUILD)/checks/recovery: WRAPPED := cueig_engines_of cueig_reserves_of
$(BUILD)/checks/%: testdata/checks/%.c $(wildcard testdata/checks/*.h) $(BUILD)/libcueig.a
	@mkdir -p $(@D)
	$(LINK_C)

# It handles SIGSEGV, so it must never be unloaded.
$(EMULATOR)/libcuda.so.1: $(EMULATOR_OBJECTS)
	$(CXX) -shared -pthread $(EMULATOR_CHECKS) -Wl,-z,defs,-z,nodelete $^ -l:libopenblas.so.0 -o $@
	for name in libcudart.so.12 libcublas.so.12 libcusolver.so.11; do ln -sf $(@F) $(@D)/$$name; done

$(EMULATOR)/obj/%.o: testdata/emulator/%.cpp
	@mkdir -p $(@D)
	$(EMULATOR_CXX) -c $< -o $@

$(EMULATOR)/obj/%.cu.o: cuda/%.cu
	@mkdir -p $(@D)
	$(EMULATOR_NVCC) -c $< -o $@

$(EMULATOR_OBJECTS): testdata/emulator/emulator.mk

-include $(wildcard $(EMULATOR_OBJECTS:.o=.d))
