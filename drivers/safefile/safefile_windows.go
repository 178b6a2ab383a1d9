package safefile

import (
	"errors"
	"os"
	"path/filepath"
)

func replace(draft, path string) error {
	err := os.Rename(draft, path)
	if err == nil || filepath.Ext(path) != ".exe" {
		return err
	}
	// A running program can be renamed, though not replaced.
	if os.Rename(path, path+".old") != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Rename(path+".old", path))
	}
	return nil
}

func keepOwner(*os.File, string) {}

// mayWrite ignores a folder's read-only attribute, as Windows does.
func mayWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode()&0o200 != 0)
}
