package health

import (
	"sync"
	"time"
)

// commitBounds are the upper ends of a Meter's buckets, in seconds.
var commitBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10}

// Meter counts one writer's commits. The zero value is ready, and safe for concurrent use.
type Meter struct {
	mu     sync.Mutex
	totals Commits
	within [len(commitBounds)]uint64
}

// Commits is a Meter's reading. Count, Seconds and Events are of those that succeeded.
type Commits struct {
	Count, Failures uint64
	Events          int64
	Seconds         float64
	// Failing means that the last one failed.
	Failing bool
}

// Note takes a commit that has just ended.
func (m *Meter) Note(began time.Time, events int, err error) {
	took := time.Since(began).Seconds()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.totals.Failing = err != nil; m.totals.Failing {
		m.totals.Failures++
		return
	}
	m.totals.Count++
	m.totals.Events += int64(events)
	m.totals.Seconds += took
	for i, bound := range commitBounds {
		if took <= bound {
			m.within[i]++
		}
	}
}

// Read also says how many commits took at most each of several times, in seconds.
func (m *Meter) Read() (totals Commits, within map[float64]uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	within = map[float64]uint64{}
	for i, bound := range commitBounds {
		within[bound] = m.within[i]
	}
	return m.totals, within
}

// Work grows with each commit and each event.
func (m *Meter) Work() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.totals.Events + int64(m.totals.Count) //nolint:gosec // It is far below the limit.
}
