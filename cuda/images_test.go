package cuda_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// stems returns the sorted names, without the extension, of a folder's files that have it.
func stems(t *testing.T, folder, extension string) []string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		t.Fatalf("%s has no %s file", folder, extension)
	}
	slices.Sort(names)
	return names
}

func TestEveryKernelHasAnImage(t *testing.T) {
	kernels := stems(t, "kernels", ".cu")
	for _, extension := range []string{".fatbin", ".sha256"} {
		if images := stems(t, "images", extension); !slices.Equal(images, kernels) {
			t.Errorf("the %s files are %v, but the kernels %v: run make kernels", extension, images, kernels)
		}
	}

	var listed []string
	for _, match := range regexp.MustCompile(`\bX\((\w+)\)`).FindAllStringSubmatch(read(t, "images.h"), -1) {
		listed = append(listed, match[1])
	}
	slices.Sort(listed)
	if !slices.Equal(listed, kernels) {
		t.Errorf("images.h lists %v, but the kernels are %v", listed, kernels)
	}
}

func TestImagesAreFresh(t *testing.T) {
	for _, name := range stems(t, "images", ".sha256") {
		var sources []string
		for line := range strings.Lines(read(t, filepath.Join("images", name+".sha256"))) {
			recorded, source, _ := strings.Cut(strings.TrimSpace(line), "  ")
			sources = append(sources, source)
			if fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, source)))) != recorded {
				t.Errorf("%s has changed since %s.sha256 was written: run make kernels", source, name)
			}
		}
		for _, source := range []string{"kernels/" + name + ".cu", "kernels/nvcc.flags", "images/" + name + ".fatbin"} {
			if !slices.Contains(sources, source) {
				t.Errorf("%s.sha256 has no hash of %s: run make kernels", name, source)
			}
		}
	}
}

// Every program that imports cueig carries the images, and so does every clone.
func TestImagesAreSmall(t *testing.T) {
	const limit = 10_000_000
	total := 0
	for _, name := range stems(t, "images", ".fatbin") {
		total += len(read(t, filepath.Join("images", name+".fatbin")))
	}
	if total > limit {
		t.Errorf("the images take %d bytes, more than %d", total, limit)
	}
}
