//go:build unix

package safefile

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func replace(draft, path string) error { return os.Rename(draft, path) }

func keepOwner(draft *os.File, path string) {
	if info, err := os.Stat(path); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = draft.Chown(int(stat.Uid), int(stat.Gid)) // Only root may give a file away.
		}
	}
}

// mayWrite looks at the mode too, since the system lets root write anything.
func mayWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o222 != 0 && unix.Access(path, unix.W_OK) == nil
}
