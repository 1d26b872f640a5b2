//go:build cgo

package cueig_test

const (
	driverFile, searchVariable      = "nvcuda.dll", "PATH"
	folder12, folder13, condaFolder = `\bin\`, `\bin\x64\`, `\Library\bin\`
)

var (
	cuda12 = []string{"cudart64_12.dll", "cublas64_12.dll", "cusolver64_11.dll"}
	cuda13 = []string{"cudart64_13.dll", "cublas64_13.dll", "cusolver64_12.dll"}
)
