//go:build cgo && !darwin

package cueig_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
)

// An installation is a machine on which the GPU cannot be used, made of stub libraries. Its root is
// the working directory, and has driver/ on the system's search path.
type installation struct {
	name      string
	driver    int // the CUDA version that it serves; 0 if it does not load
	devices   int // none of which has code for our kernels
	libraries []string
	folder    string // which holds them; PACKAGE stands for the name of each one's wheel
	variable  string // in which ROOT stands for the root
	cause     string // in the error, and in the reason for running on the CPU
	diagnosis string
}

const (
	noLibraries = "no cudart, cuBLAS and cuSOLVER of CUDA 12.8 or later that the driver (CUDA "
	noCode      = "no kernel image is available"
	atRoot      = "CUEIG_CUDA_PATH=ROOT"
	stubSource  = "../../testdata/stub_nvidia.c"
)

var installations = append([]installation{
	{"no_driver", 0, 1, cuda12, folder12, atRoot, "no NVIDIA driver", driverFile},
	{"old_driver", 12040, 1, cuda12, folder12, atRoot, "serves only CUDA 12.4", "install driver 570"},
	{"no_device", 12080, 0, cuda12, folder12, atRoot, `no device is detected (CUDA_VISIBLE_DEVICES is "7")`, "runtime 12.8"},
	{"no_code", 13000, 1, cuda13, folder13, atRoot, noCode, "runtime 13.0"},
	{"older_set", 13000, 1, cuda12, folder12, "CUDA_PATH=ROOT", noCode, folder12},
	{"newer_set", 12080, 1, cuda13, folder13, atRoot, noLibraries + "12.8)", cuda12[0]},
	{"mixed_set", 13000, 1, []string{cuda13[0], cuda13[1], cuda12[2]}, folder13, atRoot, noLibraries + "13.0)", cuda13[2]},
	{"conda", 12080, 1, cuda12, condaFolder, "CONDA_PREFIX=ROOT", noCode, condaFolder},
	{"system_search", 12080, 1, cuda12, "driver", "CUDA_HOME=ROOT", noCode, "the system's search"},
	{"wheels_12", 12080, 1, cuda12, sitePackages + wheels12, "VIRTUAL_ENV=ROOT", noCode, "site-packages"},
	{"wheels_13", 13000, 1, cuda13, sitePackages + wheels13, "CONDA_PREFIX=ROOT", noCode, wheels13},
	{"named_python", 13000, 1, cuda12, sitePackages + wheels12, atRoot, noCode, "site-packages"},
	{"named_packages", 13000, 1, cuda13, wheels13, atRoot, noCode, wheels13},
	{"working_directory", 12080, 1, cuda12, ".", "CUEIG_CUDA_PATH=.", noLibraries, ".: ignored, for it is not an absolute path"},
}, systemInstallations...)

// TestLibrarySearch starts itself again for each installation, since a process searches only once.
func TestLibrarySearch(t *testing.T) {
	t.Parallel()
	const marker = "CUEIG_TEST_INSTALLATION"
	var stub []byte
	if os.Getenv(marker) == "" {
		stub = stubLibrary(t)
	}
	for _, in := range installations {
		t.Run(in.name, func(t *testing.T) {
			if stub == nil {
				in.check(t)
				return
			}
			root := in.install(t, stub)
			child := thisProgram(t.Context(), t, "-test.v", "-test.run="+t.Name()+"$")
			child.Dir = root
			child.Env = append(os.Environ(), marker+"=1", "PATH=", searchVariable+"="+filepath.Join(root, "driver"),
				"CUEIG_CUDA_PATH=", "CUDA_PATH=", "CUDA_HOME=", "CONDA_PREFIX=", "VIRTUAL_ENV=", "HOME=",
				"CUDA_VISIBLE_DEVICES=7",
				strings.Replace(in.variable, "=ROOT", "="+root, 1),
				fmt.Sprint("STUB_DRIVER=", in.driver), fmt.Sprint("STUB_DEVICES=", in.devices))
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

// stubLibrary compiles the stub. Where there is no compiler, as under Wine, CUEIG_TEST_STUB may name
// one that is already built.
func stubLibrary(t *testing.T) []byte {
	if runtime.GOOS == "windows" && cusolver.trial() == nil {
		t.Skip("a stub on PATH cannot hide the real driver")
	}
	path := os.Getenv("CUEIG_TEST_STUB")
	if path == "" {
		_, missing := os.Stat("../../cuda/gpu/nvidia.h")
		gcc, err := exec.LookPath("gcc")
		if err := errors.Join(missing, err); err != nil {
			t.Skip(err)
		}
		path = filepath.Join(t.TempDir(), "stub.so")
		if output, err := exec.CommandContext(t.Context(), gcc, "-shared", "-fPIC", "-I../../cuda", stubSource, "-o", path).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	stub, err := os.ReadFile(path)
	must(t, err)
	return stub
}

func (in installation) install(t *testing.T, stub []byte) (root string) {
	root = filepath.Join(t.TempDir(), "with spaces")
	in.write(t, root, stub)
	in.complete(t, root, stub)
	if in.driver == 0 {
		stub = nil // which does not load, and hides any real driver
	}
	installation{libraries: []string{driverFile}, folder: "driver"}.write(t, root, stub)
	return root
}

func (in installation) write(t *testing.T, root string, stub []byte) {
	for i, name := range in.libraries {
		folder := filepath.Join(root, strings.Replace(in.folder, "PACKAGE", []string{"cuda_runtime", "cublas", "cusolver"}[i], 1))
		must(t, os.MkdirAll(folder, 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), stub, 0o700))
	}
}

var ownToolkit = regexp.MustCompile(`CUDA: runtime \S+ from (/usr/local/cuda|/opt/cuda|C:\\Program Files)`)

func (in installation) check(t *testing.T) {
	diagnosis := cueig.Diagnose()
	if ownToolkit.MatchString(diagnosis) {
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
