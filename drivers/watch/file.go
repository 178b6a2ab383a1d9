package watch

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"deckd/actors/deck"
)

// LocalPath returns a path that an agent named, or "" if it is not one that deckd could open.
func LocalPath(path string) string {
	if !filepath.IsAbs(path) || len(path) > deck.PathLimit {
		return ""
	}
	return filepath.Clean(path)
}

// unfit is an os.ErrInvalid that names its cause.
type unfit string

func (u unfit) Error() string      { return string(u) }
func (unfit) Is(target error) bool { return target == os.ErrInvalid }

// ReadFile reads a regular file of at most limit bytes. Anything else could block or never end.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, &os.PathError{Op: "read", Path: path, Err: unfit(fmt.Sprintf("it is over %d KiB", limit>>10))}
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// Open opens a regular file.
func Open(path string) (*os.File, os.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: unfit("it is not a regular file")}
	}
	file, err := os.Open(path)
	return file, info, err
}
