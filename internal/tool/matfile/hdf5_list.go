package matfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/tool/hdf5"
	"github.com/cueig/cueig/internal/tool/hostmem"
)

// An hdf5Catalogue collects the variables of a file, from all its groups.
type hdf5Catalogue struct {
	file      hdf5.File
	limit     bounds
	wanted    string // if set, only what leads to this dotted name, or starts with it, is visited
	visited   int
	variables []variable
	parts     map[string]part
}

// A node is an object of the file.
type node struct {
	path, name string // to the library, and to the user
	byColumns  bool
	depth      int
}

// listHDF5 goes straight to a variable that is named, however much else the file holds.
func listHDF5(file hdf5.File, byColumns bool, options Options) ([]variable, error) {
	list := func(wanted string) ([]variable, error) {
		c := hdf5Catalogue{file: file, limit: options.bounds(), wanted: wanted, parts: map[string]part{}}
		err := c.addGroup(node{path: "/", byColumns: byColumns}, "")
		return append(c.variables, findSparse(c.parts, c.limit)...), err
	}
	if options.Variable != "" {
		if variables, err := list(dotted(options.Variable)); err != nil || find(variables, options.Variable) >= 0 {
			return variables, err
		}
	}
	return list("")
}

// addGroup lists the members of a group, whose names get the prefix.
func (c *hdf5Catalogue) addGroup(group node, prefix string) error {
	if group.depth > maxNesting {
		return fmt.Errorf("its groups are nested more than %d deep, or in a circle: name the matrix with --var", maxNesting)
	}
	links, err := c.file.Links(group.path, func(l hdf5.Link) bool { return c.visits(prefix+l.Name, l) }, maxVariables+1-c.visited)
	if err != nil {
		return err
	}
	if c.visited += len(links); c.visited > maxVariables {
		return fmt.Errorf("the file holds more than %d objects: name the matrix with --var", maxVariables)
	}
	for _, name := range slices.Concat(shapeNames, formatNames) {
		if a, found := c.file.Attribute(group.path, name); found {
			c.parts[prefix+name] = hdf5Part(a)
		}
	}
	for _, l := range links {
		if err := c.add(node{group.member(l.Name), prefix + l.Name, group.byColumns, group.depth + 1}); err != nil {
			return err
		}
	}
	return nil
}

func (n node) member(name string) string { return strings.TrimSuffix(n.path, "/") + "/" + name }

// visits passes over second names unless they are asked for, and over MATLAB's stores of cells and objects.
func (c *hdf5Catalogue) visits(name string, l hdf5.Link) bool {
	if c.wanted == "" {
		return !l.Alias && name != "#refs#" && name != "#subsystem#"
	}
	name = dotted(name)
	return strings.HasPrefix(c.wanted+".", name+".") || strings.HasPrefix(name, c.wanted+".") || strings.HasPrefix(name, c.wanted+"_")
}

func (c *hdf5Catalogue) add(n node) error {
	kind, err := c.file.Kind(n.path)
	switch {
	case err != nil:
	case c.has(n, matlabClass):
		return c.addMATLAB(n, kind)
	case kind == hdf5.Group && c.has(n, "OCTAVE_NEW_FORMAT"): // a variable of Octave's is a group of type and value
		return c.addOctave(n)
	case kind == hdf5.Group && n.byColumns:
		return c.addGroup(n, n.name+".")
	case kind == hdf5.Group:
		return c.addGroup(n, n.name+"/")
	case kind == hdf5.Dataset:
		err = c.addDataset(n)
	}
	return n.blame(err)
}

func (n node) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("variable %s: %w", printable(n.name), err)
}

func (c *hdf5Catalogue) has(n node, attribute string) bool {
	_, found := c.file.Attribute(n.path, attribute)
	return found
}

func (c *hdf5Catalogue) addOctave(n node) error {
	label, err := c.file.Dataset(n.member("type"))
	var kind string
	if err == nil {
		kind, err = label.Text()
	}
	if err != nil {
		return n.blame(err)
	}
	if words := strings.Fields(kind); len(words) > 0 && slices.Contains([]string{"matrix", "scalar", "bool", "struct"}, words[len(words)-1]) {
		return c.add(node{n.member("value"), n.name, true, n.depth + 1})
	}
	c.variables = append(c.variables, variable{name: n.name, other: fmt.Sprintf("Octave's type %.30q", kind)})
	return nil
}

func (c *hdf5Catalogue) addDataset(n node) error {
	a, err := c.file.Dataset(n.path)
	if err != nil {
		return err
	}
	v := variable{name: n.name, shape: a.Shape, other: a.Other, square: a.Other == "" && endsSquare(a.Shape), leading: !n.byColumns}
	v.load = func() (*Matrix, error) { return loadHDF5(a, n.byColumns, c.limit) }
	p := hdf5Part(a)
	if n.byColumns {
		v.shape = reversed(a.Shape)
		if len(a.Shape) == 2 && slices.Contains(a.Shape, 1) { // they have no arrays of one dimension
			p.shape = []int{a.Shape[0] * a.Shape[1]}
		}
	} else if a.Complex {
		v.load = noting(v.load, "took the matrix to be stored by rows, as by h5py; from Julia, Fortran or h5write, the vectors come out conjugated")
	}
	if a.Virtual {
		v.load = noting(v.load, "the dataset is virtual: any part whose own file is missing was read as its fill value")
	}
	c.variables, c.parts[n.name] = append(c.variables, v), p
	return nil
}

func loadHDF5(a hdf5.Array, byColumns bool, limit bounds) (*Matrix, error) {
	kind := storage{a.Single, a.Complex}
	if err := limit.admit(kind.width(), a.Shape...); err != nil {
		return nil, err
	}
	m := newStack(a.Shape)
	m.RowMajor, m.Data = !byColumns, kind.allocate(m.Count*m.N*m.N).data
	switch data := m.Data.(type) {
	case []float32:
		return m, hdf5.Numbers(a, data)
	case []float64:
		return m, hdf5.Numbers(a, data)
	case []complex64:
		return m, hdf5.Numbers(a, data)
	}
	return m, hdf5.Numbers(a, m.Data.([]complex128))
}

func hdf5Part(a hdf5.Array) part {
	each := visitor[float64](a)
	if a.Complex {
		each = visitor[complex128](a)
	}
	return part{shape: a.Shape, storage: storage{a.Single, a.Complex}, other: a.Other, each: each, text: a.Text}
}

func visitor[T float64 | complex128](a hdf5.Array) func(int, func(int, complex128)) error {
	return func(count int, visit func(int, complex128)) error {
		data := hostmem.Zeros[T](count)
		if err := hdf5.Numbers(a, data); err != nil {
			return err
		}
		for k, v := range data {
			visit(k, scalar.Widen(v))
		}
		return nil
	}
}
