package cueig

import (
	"errors"
	"runtime"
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
	since time.Time
}

var shared = pool{slots: make(chan struct{}, max(4, runtime.GOMAXPROCS(0)))}

// do calls work with a solver, and again if the memory that it lacked may have been lying idle.
func (p *pool) do(work func(*handle) error) error {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	h, err := p.take()
	if err != nil {
		return err
	}
	defer p.put(h)
	err = work(h)
	if p.relieves(err) {
		err = work(h)
	}
	return err
}

// relieves frees the idle workspaces if err is a lack of memory, and says whether to try again.
func (p *pool) relieves(err error) bool {
	return errors.Is(err, ErrOutOfMemory) && p.trim(0)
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
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.idle {
		switch solver := &p.idle[i]; {
		case solver.since.IsZero():
		case time.Since(solver.since) < age:
			p.watch()
		default:
			solver.trim()
			solver.since, freed = time.Time{}, true
		}
	}
	return freed
}
