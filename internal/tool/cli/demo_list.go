package cli

import (
	"github.com/spf13/pflag"

	"github.com/cueig/cueig/internal/tool/workload"
)

// A demo is a workload on the command line. bind declares its flags, and returns the model that they set.
type demo struct {
	name, summary string
	bind          func(*pflag.FlagSet) model
}

var demos = []demo{
	{"blocks", "Diagonal blocks of ones: almost every level is zero", func(f *pflag.FlagSet) model {
		var m workload.Blocks
		f.IntVar(&m.N, "n", 1024, "order of the matrix")
		f.IntVar(&m.Count, "blocks", 2, "number of blocks")
		return &m
	}},
	{"ising", "Transverse-field Ising chain, against free fermions", func(f *pflag.FlagSet) model {
		var m workload.Ising
		f.IntVar(&m.Sites, "sites", 8, "number of spins; the order is 2^sites")
		f.Float64Var(&m.J, "j", 1, "coupling between neighbours")
		f.Float64Var(&m.Field, "field", 1, "transverse field h")
		f.BoolVar(&m.Periodic, "periodic", false, "close the chain into a ring")
		return &m
	}},
	{"heisenberg", "Heisenberg XXZ ring, against the Bethe ansatz", func(f *pflag.FlagSet) model {
		var m workload.Heisenberg
		f.IntVar(&m.Sites, "sites", 8, "number of spins, even; the order is 2^sites")
		f.Float64Var(&m.Delta, "delta", 1, "anisotropy, from 0 to 1")
		f.BoolVar(&m.Sector, "sector", false, "only the states with Sz = 0, which are 12,870 for 16 spins")
		return &m
	}},
	{"random", "Random matrix (GOE or GUE), against its traces and Wigner's semicircle", func(f *pflag.FlagSet) model {
		var m workload.Random
		f.IntVar(&m.N, "n", 512, "order of the matrix")
		f.BoolVar(&m.Unitary, "unitary", false, "the complex ensemble, GUE")
		f.Uint64Var(&m.Seed, "seed", 1, "seed of the entries")
		return &m
	}},
	{"transmon", "Transmon in the charge basis, against Mathieu's equation", func(f *pflag.FlagSet) model {
		var m workload.Transmon
		f.IntVar(&m.Cutoff, "cutoff", 30, "largest charge; the order is 2 cutoff + 1")
		f.Float64Var(&m.EJ, "ej", 15, "Josephson energy, GHz")
		f.Float64Var(&m.EC, "ec", 0.3, "charging energy, GHz")
		f.Float64Var(&m.Offset, "ng", 0, "offset charge")
		return &m
	}},
	{"fluxonium", "Fluxonium in the oscillator basis, against a grid in phase", func(f *pflag.FlagSet) model {
		var m workload.Fluxonium
		f.IntVar(&m.States, "states", 110, "oscillator states, which is the order")
		f.Float64Var(&m.EJ, "ej", 8.9, "Josephson energy, GHz")
		f.Float64Var(&m.EC, "ec", 2.5, "charging energy, GHz")
		f.Float64Var(&m.EL, "el", 0.5, "inductive energy, GHz")
		f.Float64Var(&m.Flux, "flux", 0.5, "external flux, in flux quanta")
		return &m
	}},
	{"coupled", "Two coupled transmons and their ZZ interaction", func(f *pflag.FlagSet) model {
		var m workload.Coupled
		f.IntVar(&m.Levels, "levels", 5, "levels of each mode; the order is levels^modes")
		f.Float64Var(&m.G, "g", 0.005, "direct coupling, GHz")
		f.Float64Var(&m.Coupler, "coupler", 0, "frequency of a tunable coupler between them, GHz (default: none)")
		f.BoolVar(&m.RotatingWave, "rwa", false, "make the rotating-wave approximation")
		return &m
	}},
	{"jaynes-cummings", "A qubit in a cavity", func(f *pflag.FlagSet) model {
		var m workload.JaynesCummings
		f.IntVar(&m.Photons, "photons", 20, "photon states; the order is twice this")
		f.Float64Var(&m.Cavity, "cavity", 7, "cavity frequency, GHz")
		f.Float64Var(&m.Qubit, "qubit", 5, "qubit frequency, GHz")
		f.Float64Var(&m.G, "g", 0.1, "coupling, GHz")
		return &m
	}},
	{"ring", "A particle on a ring round a flux (complex)", func(f *pflag.FlagSet) model {
		var m workload.Ring
		f.IntVar(&m.N, "n", 8, "number of sites, which is the order")
		f.Float64Var(&m.Flux, "flux", 0.3, "enclosed flux, in flux quanta")
		return &m
	}},
	{"hofstadter", "A lattice in a magnetic field (complex), against Harper's equation", func(f *pflag.FlagSet) model {
		var m workload.Hofstadter
		f.IntVar(&m.Side, "side", 12, "sites along each side of the torus; the order is side^2")
		f.IntVar(&m.Q, "q", 3, "each cell holds 1/q flux quanta; q must divide the side")
		return &m
	}},
	{"h2", "The hydrogen molecule on four qubits, against full CI", func(*pflag.FlagSet) model {
		return workload.Hydrogen{}
	}},
	{"floquet", "Quasi-energies of a driven qubit", func(f *pflag.FlagSet) model {
		var m workload.Floquet
		f.IntVar(&m.Harmonics, "harmonics", 10, "highest harmonic; the order is 4 harmonics + 2")
		f.Float64Var(&m.Qubit, "qubit", 5, "qubit frequency, GHz")
		f.Float64Var(&m.Drive, "drive", 4.9, "drive frequency, GHz")
		f.Float64Var(&m.Rabi, "rabi", 0.05, "Rabi frequency, GHz")
		return &m
	}},
	{"rabi", "A pulse on a qubit: its propagator and gradient", func(f *pflag.FlagSet) model {
		m := rabiPulse{slices: 100}
		f.Var(&m.slices, "slices", "steps into which the pulse is cut")
		f.Float64Var(&m.Detuning, "detuning", 0.01, "detuning, GHz")
		f.Float64Var(&m.Drive, "drive", 0.025, "Rabi frequency, GHz")
		f.Float64Var(&m.Duration, "duration", 20, "length of the pulse, ns")
		return &m
	}},
	{"decay", "A driven qubit with T1 and T2, whose --plot is its populations against time", func(f *pflag.FlagSet) model {
		m := decayPulse{slices: 400}
		f.Var(&m.slices, "slices", "steps into which the pulse is cut")
		f.Float64Var(&m.Drive, "drive", 0.025, "Rabi frequency, GHz")
		f.Float64Var(&m.T1, "t1", 150, "time of decay, ns")
		f.Float64Var(&m.T2, "t2", 100, "time of dephasing, ns; at most twice t1")
		f.Float64Var(&m.Duration, "duration", 200, "length of the pulse, ns")
		return &m
	}},
	{"generalised", "A v = E B v, reduced to an ordinary problem", func(f *pflag.FlagSet) model {
		var m workload.Generalised
		f.IntVar(&m.N, "n", 8, "order of the matrices")
		return &m
	}},
}
