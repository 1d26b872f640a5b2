package cuda_test

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the folders. One may include only from itself and from those on earlier lines.
var layers = [][]string{
	{"base"},
	{"kernels/common"},
	{"kernels/dense", "kernels/dense/two_stage", "kernels/batch", "kernels/operator"},
	{"kernels/dynamics", "kernels/columns"},
	{"gpu", "cpu"},
	{"algebra"},
	{"dense/common"},
	{"dense/host", "dense/device"},
	{"dense/builtin", "dense/two_stage"},
	{"dense"},
	{"batch"},
	{"reduced"},
	{"solver"},
	{"operator"},
	{"iterative", "pairs"},
	{"dynamics/walk", "dynamics/march"},
	{"dynamics/host", "dynamics/device"},
	{"dynamics"},
}

const module = "github.com/cueig/cueig/cuda/"

// layerOf returns -1 for a folder that is not listed.
func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

// folderOf counts cueig.h to base, which stands in for it in Go's imports.
func folderOf(file string) string {
	if file == "cueig.h" {
		return "base"
	}
	return path.Dir(file)
}

// files returns the paths, in every folder, that have one of the extensions.
func files(t *testing.T, extensions ...string) []string {
	t.Helper()
	var found []string
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		if slices.Contains(extensions, path.Ext(file)) {
			found = append(found, file)
		}
		return err
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("%d files end in %v: %v", len(found), extensions, err)
	}
	return found
}

func sources(t *testing.T) []string { return files(t, ".c", ".h", ".cu", ".cuh") }

var include = regexp.MustCompile(`(?m)^\s*#\s*include\s*"(.*)"`)

func includes(t *testing.T, file string) (headers []string) {
	for _, match := range include.FindAllStringSubmatch(read(t, file), -1) {
		headers = append(headers, match[1])
	}
	return headers
}

func TestIncludesRunOneWay(t *testing.T) {
	for _, file := range sources(t) {
		from := folderOf(file)
		if layerOf(from) < 0 {
			t.Errorf("%s is in none of the layers", file)
		}
		for _, header := range includes(t, file) {
			to := folderOf(header)
			if layerOf(to) < 0 {
				t.Errorf("%s includes %s, which is not a path from cuda/", file, header)
			} else if to != from && layerOf(to) >= layerOf(from) {
				t.Errorf("%s includes %s, which is not below it", file, header)
			}
		}
	}
}

// imports returns the folders that a Go file imports, and whether it opens with a comment.
func imports(t *testing.T, file string) (folders []string, documented bool) {
	t.Helper()
	parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range parsed.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		if folder, ok := strings.CutPrefix(name, module); ok {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders, parsed.Doc != nil
}

// foldersRead returns the other folders whose headers a folder's C files reach, by any path.
func foldersRead(t *testing.T, folder string) (folders []string) {
	reached := slices.DeleteFunc(files(t, ".c"), func(file string) bool { return path.Dir(file) != folder })
	for i := 0; i < len(reached); i++ {
		for _, header := range includes(t, reached[i]) {
			if !slices.Contains(reached, header) {
				reached = append(reached, header)
			}
		}
		if other := folderOf(reached[i]); other != folder {
			folders = append(folders, other)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Without the import, or the embedding, Go's cache would keep objects made from an old header.
func TestImportsFollowIncludes(t *testing.T) {
	all := slices.Sorted(slices.Values(slices.Concat(layers...)))
	if got, _ := imports(t, "cuda.go"); !slices.Equal(got, all) {
		t.Errorf("cuda.go imports %v, but the folders are %v", got, all)
	}
	for _, folder := range all {
		file := path.Join(folder, "package.go")
		got, documented := imports(t, file)
		if want := foldersRead(t, folder); !slices.Equal(got, want) {
			t.Errorf("%s imports %v, but its C files read the headers of %v", file, got, want)
		}
		if !documented {
			t.Errorf("%s does not say what the folder is for", file)
		}
		if !strings.Contains(read(t, file), "//go:embed *.h") {
			t.Errorf("%s does not embed its headers", file)
		}
	}
	if hash := fmt.Sprintf("%x ", sha256.Sum256([]byte(read(t, "cueig.h")))); !strings.HasPrefix(read(t, "base/cueig.h.sha256"), hash) {
		t.Error("cueig.h has changed since base/cueig.h.sha256 was written: run make api")
	}
}

func TestFoldersAreSmall(t *testing.T) {
	const limit = 25
	counts := map[string]int{}
	for _, file := range sources(t) {
		if counts[path.Dir(file)]++; counts[path.Dir(file)] == limit+1 {
			t.Errorf("%s has more than %d sources", path.Dir(file), limit)
		}
	}
}
