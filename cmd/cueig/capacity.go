package main

import (
	"fmt"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/hostmem"
)

// slowOrder is where one real matrix starts to take a laptop's CPU more than a few seconds.
const slowOrder = 3000

// warnOfSlowWork says that a large job is about to run on the CPU, and why.
func (j *job[T]) warnOfSlowWork() {
	n := float64(j.result.N) / slowOrder
	work := n * n * n * float64(j.result.Count)
	if scalar.IsComplex[T]() {
		work *= 4
	}
	if work < 1 {
		return
	}
	if reason := reasonForCPU(j.Settings); reason != "" {
		cli.Notify(j.cmd, "this large job (order %d) will run on the CPU, and may take minutes: %s", j.result.N, reason)
	}
}

// reasonForCPU returns why large work would not go to a GPU, or "" if it would.
func reasonForCPU(s *cli.Settings) string {
	switch method := s.Method(); {
	case s.Backend == "cpu" || method == cueig.Builtin || method == cueig.LAPACK:
		return "the command line asks for it"
	case s.Backend == "gpu" || method != cueig.Auto:
		return ""
	}
	if findGPU() != nil {
		return "no GPU is usable ('cueig doctor' says why)"
	}
	return ""
}

func findGPU() error {
	solver, err := cueig.NewSolver[float64](cueig.OnGPU())
	if err != nil {
		return err
	}
	return solver.Close()
}

// checkHostMemory refuses a matrix and vectors that exceed the machine's memory.
func (j *job[T]) checkHostMemory(isSparse bool) error {
	n, pairs, width := float64(j.result.N), float64(j.result.Count)*float64(j.result.K), float64(unsafe.Sizeof(T(0)))
	bytes := 8 * pairs
	if !isSparse {
		bytes += n * n * width // a stack has been admitted by its reader, and a sweep has no stack
	}
	if !j.ValuesOnly {
		bytes += pairs * n * width
	}
	if err := hostmem.Admit(bytes); err != nil {
		return fmt.Errorf("the input and result of order %d: %w", j.result.N, err)
	}
	return nil
}
