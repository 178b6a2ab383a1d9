//go:build amd64 || arm64

package store

import (
	"sync"
	_ "unsafe" // for go:linkname

	"modernc.org/memory"
)

// SQLite's allocator keeps several megabytes of freed pages. modernc.org/libc 1.83 has MemTrim for that, but the driver needs 1.80.
var (
	//go:linkname allocator modernc.org/libc.allocator
	allocator memory.Allocator
	//go:linkname allocatorMu modernc.org/libc.allocatorMu
	allocatorMu sync.Mutex
)

func trimAllocator() error {
	allocatorMu.Lock()
	defer allocatorMu.Unlock()
	return allocator.Trim()
}
