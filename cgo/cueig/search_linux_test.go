//go:build cgo

package cueig_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
)

var (
	cuda12 = []string{"libcudart.so.12", "libcublas.so.12", "libcusolver.so.11"}
	cuda13 = []string{"libcudart.so.13", "libcublas.so.13", "libcusolver.so.12"}
)

// An installation is a machine on which the GPU cannot be used, made of stub libraries.
type installation struct {
	name      string
	driver    int      // the CUDA version that it serves; 0 if it does not load
	devices   int      // none of which has code for our kernels
	libraries []string // in $CUEIG_CUDA_PATH/lib64
	relative  bool     // CUEIG_CUDA_PATH is "."
	cause     string   // in the error, and in the reason for running on the CPU
	diagnosis string
}

const noLibraries = "no cudart, cuBLAS and cuSOLVER of CUDA 12.8 or later that the driver (CUDA "

var installations = []installation{
	{"no_driver", 0, 1, cuda12, false, "no NVIDIA driver", "libcuda.so.1"},
	{"old_driver", 12040, 1, cuda12, false, "serves only CUDA 12.4", "install driver 570"},
	{"no_device", 12080, 0, cuda12, false, `no device is detected (CUDA_VISIBLE_DEVICES is "7")`, "runtime 12.8"},
	{"no_code", 13000, 1, cuda13, false, "no kernel image is available", "runtime 13.0"},
	{"older_set", 13000, 1, cuda12, false, "no kernel image is available", "/lib64/"},
	{"newer_set", 12080, 1, cuda13, false, noLibraries + "12.8)", "libcudart.so.12"},
	{"mixed_set", 13000, 1, []string{cuda13[0], cuda13[1], cuda12[2]}, false, noLibraries + "13.0)", cuda13[2]},
	{"relative_path", 12080, 1, cuda12, true, noLibraries, ".: ignored, for it is not an absolute path"},
}

// TestLibrarySearch starts itself again for each installation, since a process searches only once.
func TestLibrarySearch(t *testing.T) {
	t.Parallel()
	const marker = "CUEIG_TEST_INSTALLATION"
	for _, in := range installations {
		t.Run(in.name, func(t *testing.T) {
			if os.Getenv(marker) != "" {
				in.check(t)
				return
			}
			root := in.install(t)
			self, err := os.Executable()
			must(t, err)
			child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run="+t.Name()+"$")
			child.Dir = root
			if in.relative {
				root = "."
			}
			child.Env = append(os.Environ(), marker+"=1", "CUEIG_CUDA_PATH="+root,
				"LD_LIBRARY_PATH="+filepath.Join(child.Dir, "driver"),
				"CUDA_PATH=", "CUDA_HOME=", "CONDA_PREFIX=", "CUDA_VISIBLE_DEVICES=7")
			output, err := child.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if !strings.Contains(string(output), "--- PASS: "+t.Name()) {
				t.Skipf("%s", output)
			}
		})
	}
}

// install returns a folder that holds driver/ and lib64/.
func (in installation) install(t *testing.T) string {
	source, err := filepath.Abs("../../testdata/stub_nvidia.c")
	must(t, err)
	if _, err := os.Stat(source); err != nil {
		t.Skip(err)
	}
	cc, err := exec.LookPath("cc")
	if err != nil {
		t.Skip(err)
	}
	root := t.TempDir()
	for _, args := range [][]string{
		{"-DEVERY_NAME", "-c", "-o", "names.o"},
		{fmt.Sprint("-DDRIVER_VERSION=", in.driver), fmt.Sprint("-DDEVICES=", in.devices), "names.o", "-shared", "-o", "stub.so"},
	} {
		compile := exec.CommandContext(t.Context(), cc, append(args, "-fPIC", source)...)
		compile.Dir = root
		if output, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}

	link := func(target, folder, name string) {
		must(t, os.MkdirAll(filepath.Join(root, folder), 0o700))
		must(t, os.Link(filepath.Join(root, target), filepath.Join(root, folder, name)))
	}
	for _, name := range in.libraries {
		link("stub.so", "lib64", name)
	}
	if in.driver == 0 {
		link("names.o", "driver", "libcuda.so.1") // which does not load, and hides any real driver
	} else {
		link("stub.so", "driver", "libcuda.so.1")
	}
	return root
}

func (in installation) check(t *testing.T) {
	diagnosis := cueig.Diagnose()
	if strings.Contains(diagnosis, "CUDA: runtime") && !strings.Contains(diagnosis, "TestLibrarySearch") &&
		!strings.Contains(diagnosis, "from ./") {
		t.Skip("this machine's own CUDA toolkit was found")
	}
	if !strings.Contains(diagnosis, in.diagnosis) {
		t.Errorf("the diagnosis lacks %q:\n%s", in.diagnosis, diagnosis)
	}

	const n = 1024 // an order that the default sends to a GPU
	zeros := make([]float64, n*n)
	result, err := cueig.Eigen(zeros, n, cueig.ValuesOnly())
	must(t, err)
	if info := result.Info; info.Backend != cueig.CPU || !strings.Contains(info.Reason, in.cause) {
		t.Errorf("the default route is %+v, want the CPU because of %q", info, in.cause)
	}
	_, err = cueig.Eigen(zeros, n, cueig.OnGPU())
	if e := wantError(t, "OnGPU", err, cueig.ErrNoGPU); !strings.Contains(e.Error(), in.cause) {
		t.Errorf("OnGPU gives %q, want %q", err, in.cause)
	}
}
