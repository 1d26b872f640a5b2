package bench

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"
)

// watchMemory starts to sample the process's resident memory. The function that it returns stops
// that, and gives the largest growth. It is nil where there is no /proc, as outside Linux.
//
// The kernel's own high-water mark would count library code, and not every kernel can reset it.
func watchMemory() (growth func() int64) {
	debug.FreeOSMemory()
	before, ok := residentBytes()
	if !ok {
		return nil
	}
	stop, highest := make(chan struct{}), make(chan int64)
	go func() {
		ticker := time.NewTicker(5 * time.Millisecond)
		defer ticker.Stop()
		peak := before
		for stopped := false; !stopped; {
			select {
			case <-stop:
				stopped = true
			case <-ticker.C:
			}
			now, _ := residentBytes()
			peak = max(peak, now)
		}
		highest <- peak
	}()
	return func() int64 {
		close(stop)
		return <-highest - before
	}
}

// residentBytes leaves out mapped files, which are the code of libraries.
func residentBytes() (bytes int64, ok bool) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, false
	}
	field := func(name string) (kilobytes int64) {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &kilobytes) // a missing field counts as 0
		return kilobytes
	}
	bytes = (field("VmRSS") - field("RssFile")) << 10
	return bytes, bytes > 0
}
