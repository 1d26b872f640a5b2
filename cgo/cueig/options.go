package cueig

import (
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// An Option changes a call. One that conflicts with another, or does not apply, gives [ErrOption].
// Options given to [NewSolver] are the defaults of its calls.
type Option struct {
	topic topic
	name  string
	apply func(*settings) error
}

// A call is one of base/options.h's cueig_call. Which options each takes, and their ranges, are C's
// to judge.
type call int

const (
	callNewSolver call = iota
	callEigen
	callEigenBatch
	callEigenBuffer
	callNewBuffer
	callAdd
	callMul
	callNewHamiltonian
	callSweep
	callPulses
	callEigenOperator
	callNewHamiltonianOf
	callEvolve
	callNewLindbladian
	callPairs
)

// A call takes at most one option on each topic. Topic t is bit t of C's masks.
type topic int

const (
	aboutPlace topic = iota
	aboutLimit
	aboutAlgorithm
	aboutVectors
	aboutRange
	aboutLayout
	aboutStride
	aboutTriangle
	aboutProgress
	aboutMetric
	aboutUnitary
	aboutAdjointA
	aboutAdjointB
	aboutObservables
	aboutSamples
	aboutStates
	aboutPulses
	aboutTolerance
	topics
)

type selection int

const (
	selectAll selection = iota
	selectIndices
	selectInterval
	selectHighest // becomes selectIndices once the order is known
)

// triangle is cueig.h's cueig_triangle.
type triangle int

const (
	lowerTriangle triangle = iota + 1
	upperTriangle
)

// settings is what a call's options amount to.
type settings struct {
	given [topics]string // the name of the option on each topic

	backend            Backend
	devices            []int32 // none means the first
	algorithm          Algorithm
	valuesOnly         bool
	rowMajor           bool
	triangle           triangle
	stride             int
	selection          selection
	first, last        int
	lower, upper       float64
	memoryLimit        int64
	tolerance          float64
	progress           func(done, total int)
	pulses, every      int
	observables        []op.Operator
	keepStates         bool
	metric             metric
	unitary            bool
	adjointA, adjointB bool
}

func option(about topic, name string, set func(*settings)) Option {
	return Option{about, name, func(s *settings) error { set(s); return nil }}
}

// refused is for a value that cannot be put into C's struct.
func refused(about topic, name, format string, args ...any) Option {
	return Option{about, name, func(*settings) error { return fail(ErrOption, name+": "+format, args...) }}
}

// ValuesOnly skips the eigenvectors, with their work and storage.
func ValuesOnly() Option {
	return option(aboutVectors, "ValuesOnly", func(s *settings) { s.valuesOnly = true })
}

func indices(name string, how selection, first, last int) Option {
	return option(aboutRange, name, func(s *settings) { s.selection, s.first, s.last = how, first, last })
}

// Lowest selects the k lowest eigenpairs, for 0 <= k <= n.
func Lowest(k int) Option { return indices("Lowest", selectIndices, 0, k) }

// Highest selects the k highest eigenpairs, still in ascending order, for 0 <= k <= n.
func Highest(k int) Option { return indices("Highest", selectHighest, 0, k) }

// Indices selects eigenpairs lo to hi-1, counting from the lowest, for 0 <= lo <= hi <= n.
func Indices(lo, hi int) Option { return indices("Indices", selectIndices, lo, hi) }

// Interval selects the eigenpairs with lo <= value < hi. Either bound may be infinite.
func Interval(lo, hi float64) Option {
	return option(aboutRange, "Interval", func(s *settings) { s.selection, s.lower, s.upper = selectInterval, lo, hi })
}

// RowMajor says that the input is stored row by row. Eigenvectors are column-major regardless.
func RowMajor() Option {
	return option(aboutLayout, "RowMajor", func(s *settings) { s.rowMajor = true })
}

// Stride says that the input's columns (with [RowMajor], its rows) start ld >= n elements apart.
func Stride(ld int) Option {
	return option(aboutStride, "Stride", func(s *settings) { s.stride = ld })
}

// Lower reads only the lower triangle, and only the real part of the diagonal.
func Lower() Option {
	return option(aboutTriangle, "Lower", func(s *settings) { s.triangle = lowerTriangle })
}

// Upper reads only the upper triangle, and only the real part of the diagonal.
func Upper() Option {
	return option(aboutTriangle, "Upper", func(s *settings) { s.triangle = upperTriangle })
}

// OnGPU requires a GPU: the one named by CUDA's ordinal, or else the first. It never falls back to
// the CPU.
//
// [EigenBatch] and [Hamiltonian.Sweep] spread their members over a list of up to 64 devices, each
// with its own [MemoryLimit]. Other work refuses a list.
func OnGPU(devices ...int) Option {
	if len(devices) == 0 {
		return option(aboutPlace, "OnGPU", func(s *settings) { s.backend = GPU })
	}
	list := make([]int32, len(devices))
	for i, device := range devices {
		list[i] = int32(device)
		if device != int(list[i]) {
			return refused(aboutPlace, "OnGPU", "%d is not a device's ordinal", device)
		}
	}
	return option(aboutPlace, "OnGPU", func(s *settings) { s.backend, s.devices = GPU, list })
}

// OnCPU keeps the work on the CPU. CUDA is then never loaded.
func OnCPU() Option {
	return option(aboutPlace, "OnCPU", func(s *settings) { s.backend, s.devices = CPU, nil })
}

// Using names the algorithm, and with it the back end, unless it is [Iterative].
func Using(algorithm Algorithm) Option {
	if algorithm != Algorithm(int32(algorithm)) {
		return refused(aboutAlgorithm, "Using", "unknown algorithm %d", algorithm)
	}
	return option(aboutAlgorithm, "Using", func(s *settings) { s.algorithm = algorithm })
}

// Tolerance lets each residual |H v - w v| of the algorithm [Iterative] reach t times the norm of H,
// for 0 < t < 1, in place of the usual bound. It applies to [EigenOperator] and [Hamiltonian.Sweep]. A t
// that rounding does not allow gives [ErrNoConvergence]. The other algorithms work to rounding anyway.
func Tolerance(t float64) Option {
	return option(aboutTolerance, "Tolerance", func(s *settings) { s.tolerance = t })
}

// MemoryLimit bounds cueig's working memory where the work runs, leaving out the input and result.
// What cannot fit is refused before it starts, with [ErrOutOfMemory] and the bytes needed.
func MemoryLimit(bytes int64) Option {
	return option(aboutLimit, "MemoryLimit", func(s *settings) { s.memoryLimit = bytes })
}

// Progress calls report between steps, on the calling goroutine. done never falls, and reaches total
// when the work has succeeded. report must not call into this package: it could wait for itself.
func Progress(report func(done, total int)) Option {
	if report == nil {
		return refused(aboutProgress, "Progress", "the function is nil")
	}
	return option(aboutProgress, "Progress", func(s *settings) { s.progress = report })
}

// Pulses gives a propagator, a trajectory or a gradient an ensemble of m pulses of equal length, whose
// rows of coefficients follow one another.
func Pulses(m int) Option {
	return option(aboutPulses, "Pulses", func(s *settings) { s.pulses = m })
}

// Observe makes Evolve record each of these operators B at every sample: x'Bx of a vector, or
// tr(B rho) of a matrix. They need not be Hermitian.
func Observe(observables ...op.Operator) Option {
	list := slices.Clone(observables)
	return option(aboutObservables, "Observe", func(s *settings) { s.observables = list })
}

// Every makes Evolve take a sample after each so many slices, and not after every one. The start and
// the end are always among the samples.
func Every(slices int) Option {
	return option(aboutSamples, "Every", func(s *settings) { s.every = slices })
}

// KeepStates makes Evolve return the states at every sample.
func KeepStates() Option {
	return option(aboutStates, "KeepStates", func(s *settings) { s.keepStates = true })
}

// AdjointA makes [Buffer.Mul] take the conjugate transpose of A, which is then stored as inner x rows.
func AdjointA() Option {
	return option(aboutAdjointA, "AdjointA", func(s *settings) { s.adjointA = true })
}

// AdjointB makes [Buffer.Mul] take the conjugate transpose of B, which is then stored as cols x inner.
func AdjointB() Option {
	return option(aboutAdjointB, "AdjointB", func(s *settings) { s.adjointB = true })
}

// with returns s overridden by opts. Saying the same thing twice is no conflict.
func (s settings) with(opts []Option) (*settings, error) {
	var seen [topics]bool
	for _, o := range opts {
		if o.apply == nil {
			return nil, fail(ErrOption, "a zero Option was given")
		}
		before := s
		if err := o.apply(&s); err != nil {
			return nil, err
		}
		if seen[o.topic] && (o.topic == aboutProgress || o.topic == aboutObservables || !s.sameAs(&before)) {
			return nil, fail(ErrOption, "%s conflicts with the earlier %s", o.name, s.given[o.topic])
		}
		seen[o.topic], s.given[o.topic] = true, o.name
	}
	return &s, nil
}

func (s *settings) sameAs(t *settings) bool {
	values := func(s *settings) [14]any {
		return [...]any{s.backend, s.algorithm, s.triangle, s.stride, s.selection,
			s.first, s.last, s.lower, s.upper, s.memoryLimit, s.pulses, s.every, s.metric, s.tolerance}
	}
	return values(s) == values(t) && slices.Equal(s.ordinals(), t.ordinals())
}

// ordinals returns the devices that a call on the GPU would use.
func (s *settings) ordinals() []int32 {
	if len(s.devices) == 0 {
		return []int32{0}
	}
	return s.devices
}

// read returns the settings of a call at order n, which is negative if there is none, once C has
// found nothing wrong with them. s holds the defaults.
func (s *settings) read(c call, n int, opts []Option) (*settings, error) {
	t, err := s.with(opts)
	if err != nil {
		return nil, err
	}
	if t.given != [topics]string{} {
		err = vet(c, n, t, s)
	}
	return t, err
}

// defaultsFor returns the settings of those opts that the call takes. They have been read before.
func defaultsFor(c call, opts []Option) *settings {
	s, _ := settings{}.with(slices.DeleteFunc(slices.Clone(opts), func(o Option) bool { return !takes(c, o.topic) }))
	return s
}

// fit settles the selection for order n, and returns how many pairs it holds: -1 for an interval.
func (s *settings) fit(n int) (count int, err error) {
	switch {
	case n < 0:
		return 0, fail(ErrShape, "the order %d is negative", n)
	case s.selection == selectAll:
		return n, nil
	case s.selection == selectInterval:
		return -1, nil
	case s.selection == selectHighest:
		s.selection, s.first, s.last = selectIndices, n-s.last, n
	}
	return s.last - s.first, nil
}
