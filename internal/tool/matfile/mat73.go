package matfile

import (
	"slices"

	"github.com/cueig/cueig/internal/tool/hdf5"
)

// A .mat file of version 7.3 is HDF5. A dense variable is a dataset, with its shape reversed, and a
// struct or a sparse matrix is a group. Attributes say what each is.
const (
	matlabClass  = "MATLAB_class"
	matlabSparse = "MATLAB_sparse" // holds the number of rows
	matlabEmpty  = "MATLAB_empty"  // the dataset holds the shape
)

var matlabNumbers = []string{"double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}

func (c *hdf5Catalogue) addMATLAB(n node, kind hdf5.Kind) error {
	attribute, _ := c.file.Attribute(n.path, matlabClass)
	class, err := attribute.Text()
	if err != nil {
		return n.blame(err)
	}
	n.byColumns = true
	v := variable{name: n.name}
	switch {
	case class == "struct":
		c.variables = append(c.variables, variable{name: n.name, other: "a struct"})
		if kind != hdf5.Group {
			return nil
		}
		return c.addGroup(n, n.name+".")
	case class == "char":
		v.other = "text"
	case class == "cell":
		v.other = "a cell array"
	case !slices.Contains(matlabNumbers, class):
		v.other = "an object"
	case kind == hdf5.Group:
		v, err = c.sparseMATLAB(n)
	case c.has(n, matlabEmpty):
		v, err = c.emptyMATLAB(n)
	default:
		return n.blame(c.addDataset(n))
	}
	c.variables = append(c.variables, v)
	return n.blame(err)
}

// sparseMATLAB lists compressed columns. A matrix of zeros has its pointers alone.
func (c *hdf5Catalogue) sparseMATLAB(n node) (variable, error) {
	none := part{shape: []int{0}, each: func(int, func(int, complex128)) error { return nil }}
	z := sparseArrays{format: "csc", limit: c.limit, parts: map[string]part{"indices": none, "data": none}}
	roles := map[string]string{"jc": "indptr", "ir": "indices", "data": "data"}
	links, err := c.file.Links(n.path, func(l hdf5.Link) bool { return roles[l.Name] != "" }, len(roles))
	if err != nil {
		return variable{}, err
	}
	for _, l := range links {
		a, err := c.file.Dataset(n.member(l.Name))
		if err != nil {
			return variable{}, err
		}
		z.parts[roles[l.Name]] = hdf5Part(a)
	}
	height, found := c.file.Attribute(n.path, matlabSparse)
	pointers := z.parts["indptr"].shape
	if !found || len(pointers) != 1 {
		return variable{}, errSparseParts
	}
	rows, err := hdf5Part(height).indices(1, c.limit.Size)
	return z.variable(n.name, append(rows, pointers[0]-1)), err
}

func (c *hdf5Catalogue) emptyMATLAB(n node) (variable, error) {
	a, err := c.file.Dataset(n.path)
	if err != nil {
		return variable{}, err
	}
	shape, err := hdf5Part(a).indices(maxDimensions, c.limit.Size)
	square := slices.Equal(shape, []int{0, 0})
	return variable{name: n.name, shape: shape, square: square, load: func() (*Matrix, error) {
		return &Matrix{Count: 1, Data: []float64{}}, nil
	}}, err
}
