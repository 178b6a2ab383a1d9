package watch

import (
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

// ReadFile reads a regular file of at most limit bytes. Anything else could block or never end.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, &os.PathError{Op: "read", Path: path, Err: os.ErrInvalid}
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
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: os.ErrInvalid}
	}
	file, err := os.Open(path)
	return file, info, err
}
