package bench

import "github.com/cueig/cueig/cgo/cueig"

// buffers are the arguments of EigenBuffer, on the GPU.
type buffers[T cueig.Scalar] struct {
	a, vectors *cueig.Buffer[T] // vectors is nil for values only
	values     *cueig.Buffer[float64]
}

// newBuffers uploads matrices of order n, and makes room for so many pairs in all.
func newBuffers[T cueig.Scalar](a []T, n, pairs int, valuesOnly bool) (b buffers[T], err error) {
	b.a, err = cueig.NewBuffer[T](len(a), cueig.OnGPU())
	if err == nil {
		b.values, err = cueig.NewBuffer[float64](pairs, cueig.OnGPU())
	}
	if err == nil && !valuesOnly {
		b.vectors, err = cueig.NewBuffer[T](n*pairs, cueig.OnGPU())
	}
	if err == nil {
		err = b.a.Upload(a)
	}
	if err != nil {
		b.close()
	}
	return b, err
}

func (b buffers[T]) close() { closeAll(b.a, b.values, b.vectors) }

// download leaves out vectors that no check will read.
func (b buffers[T]) download(m Method) (values []float64, vectors []T, err error) {
	values = make([]float64, b.values.Len())
	err = b.values.Download(values)
	if err == nil && b.vectors != nil && !m.NoCheck {
		vectors = make([]T, b.vectors.Len())
		err = b.vectors.Download(vectors)
	}
	return values, vectors, err
}
