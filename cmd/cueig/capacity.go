package main

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/scalar"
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
	if reason := j.reasonForCPU(); reason != "" {
		notify(j.cmd, "this large job (order %d) will run on the CPU, and may take minutes: %s", j.result.N, reason)
	}
}

// reasonForCPU returns why large work would not go to a GPU, or "" if it would.
func (s *settings) reasonForCPU() string {
	switch method := s.method(); {
	case s.backend == "gpu" || method == cueig.CuSOLVER || method == cueig.TwoStage:
		return ""
	case s.backend == "cpu" || method != cueig.Auto:
		return "the command line asks for it"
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

// checkHostMemory refuses a matrix and vectors that exceed the machine's memory, since Go would
// crash rather than report it. Only Linux is asked.
func (j *job[T]) checkHostMemory() error {
	var kibibytes float64
	info, _ := os.ReadFile("/proc/meminfo")
	if _, err := fmt.Sscanf(string(info), "MemTotal: %f", &kibibytes); err != nil {
		return nil
	}
	columns := j.result.N
	if !j.valuesOnly {
		columns += j.result.K
	}
	if needed := float64(j.result.Count) * float64(j.result.N*columns) * float64(unsafe.Sizeof(T(0))); needed > 1024*kibibytes {
		return fmt.Errorf("order %d needs %.4g GiB for the input and the result, and this machine has %.4g GiB", j.result.N, needed/(1<<30), kibibytes/(1<<20))
	}
	return nil
}
