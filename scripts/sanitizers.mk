# The Go package's short tests under the checkers. The GPU's host code has its turn in test-faults.

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test-sanitized test-race

test-sanitized: ## Run the short tests with the C code under AddressSanitizer and UndefinedBehaviorSanitizer
	CGO_CFLAGS='-O1 -g1 $(SANITIZERS)' CGO_LDFLAGS='$(SANITIZERS)' \
	  $(GO) test -asan -short -count=1 ./cgo/cueig

test-race: ## Run the short tests under the race detector and cgo's strictest pointer checks
	GOEXPERIMENT=cgocheck2 $(GO) test -race -short -count=1 ./cgo/cueig
