package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cueig/cueig/internal/tool/atomicfile"
	"github.com/cueig/cueig/internal/tool/matfile"
)

// writesFile annotates the flags that name a file to write.
const writesFile = "writes a file"

// AddOutput declares a flag that names a file to write, which is checked before any work.
func AddOutput(flags *pflag.FlagSet, path *string, name, usage string) {
	flags.StringVar(path, name, "", usage)
	flags.Lookup(name).Annotations = map[string][]string{writesFile: nil}
}

// checkOutputs refuses a file that cannot be written, or that would replace an input or another
// output. An input may be nil.
func checkOutputs(cmd *cobra.Command, inputs ...*Input) error {
	var outputs []*pflag.Flag
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if _, writes := f.Annotations[writesFile]; writes && f.Value.String() != "" {
			outputs = append(outputs, f)
		}
	})
	for i, f := range outputs {
		path := f.Value.String()
		if slices.ContainsFunc(inputs, func(input *Input) bool { return input != nil && input.is(cmd, path) }) {
			return Usagef("--%s %s is the same file as the input, which it would overwrite", f.Name, path)
		}
		for _, earlier := range outputs[:i] {
			if atomicfile.SameTarget(earlier.Value.String(), path) {
				return Usagef("--%s and --%s name the same file", earlier.Name, f.Name)
			}
		}
		if format, err := matfile.FormatOf(path); err == nil {
			if err := format.Available(); err != nil {
				return atomicfile.Describe(path, err)
			}
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// is reports whether path leads to the input, which may be a file behind stdin.
func (f Input) is(cmd *cobra.Command, path string) bool {
	var own os.FileInfo
	if f.Path != Stdin {
		own, _ = os.Stat(f.Path)
	} else if file, ok := cmd.InOrStdin().(*os.File); ok {
		own, _ = file.Stat()
	}
	other, _ := os.Stat(path)
	return os.SameFile(own, other) // false if either is missing
}
