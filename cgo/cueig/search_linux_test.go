//go:build cgo

package cueig_test

const (
	driverFile, searchVariable      = "libcuda.so.1", "LD_LIBRARY_PATH"
	folder12, folder13, condaFolder = "/lib64/", "/lib64/", "/lib/"
)

var (
	cuda12 = []string{"libcudart.so.12", "libcublas.so.12", "libcusolver.so.11"}
	cuda13 = []string{"libcudart.so.13", "libcublas.so.13", "libcusolver.so.12"}
)
