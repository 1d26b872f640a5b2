package cueig

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A loop of solves comes back well within this, and keeps its workspace.
const idleFor = 5 * time.Second

// A pool lends solvers to the package's functions.
type pool struct {
	slots chan struct{} // one token for each solver on loan

	mu    sync.Mutex
	idle  []idler // the most recently used is last, and is lent first
	timer *time.Timer
}

type idler struct {
	*handle
	since time.Time // zero once trimmed
}

var shared = pool{slots: make(chan struct{}, max(4, runtime.GOMAXPROCS(0)))}

// do calls work with a solver, and again if the memory that it lacked may have been lying idle.
func (p *pool) do(s *settings, work func(*handle) error) error {
	if report, reported := s.progress, -1; report != nil {
		s.progress = func(done, total int) { // a second attempt must not seem to go backwards
			if done > reported {
				reported = done
				report(done, total)
			}
		}
	}
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	h, err := p.take()
	if err != nil {
		return err
	}
	defer p.put(h)
	err = work(h)
	if p.relieves(err, s) {
		err = work(h)
	}
	return err
}

// relieves frees the idle workspaces if err is a lack of memory, and says whether to try again.
func (p *pool) relieves(err error, s *settings) bool {
	var detail *Error
	if !errors.Is(err, ErrOutOfMemory) || !errors.As(err, &detail) {
		return false
	}
	pastOwnLimit := s.memoryLimit > 0 && detail.Needed > s.memoryLimit
	return !pastOwnLimit && p.trim(0)
}

func (p *pool) take() (*handle, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return newHandle(&settings{})
	}
	h := p.idle[len(p.idle)-1].handle
	p.idle = p.idle[:len(p.idle)-1]
	return h, nil
}

func (p *pool) put(h *handle) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idler{h, time.Now()})
	p.watch()
}

// watch makes sure that a trim is coming. The caller holds mu.
func (p *pool) watch() {
	if p.timer != nil {
		return
	}
	p.timer = time.AfterFunc(idleFor, func() {
		p.mu.Lock()
		p.timer = nil
		p.mu.Unlock()
		p.trim(idleFor)
	})
}

// trim frees the workspace of the solvers that have been idle for age, and says if there was one.
func (p *pool) trim(age time.Duration) (freed bool) {
	var stale []idler
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(solver idler) bool {
		switch {
		case solver.since.IsZero():
			return false
		case time.Since(solver.since) < age:
			p.watch()
			return false
		}
		stale = append(stale, idler{handle: solver.handle})
		return true
	})
	p.mu.Unlock()

	// Freeing device memory can wait for other solvers' kernels, so no lock is held.
	for _, solver := range stale {
		solver.trim()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.Insert(p.idle, 0, stale...)
	return len(stale) > 0
}
