// Package safefile replaces files in one step, so that a reader or a crash never meets half of one.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Write replaces the file at path, and makes its folder if need be. A file that exists keeps its owner.
func Write(path string, content []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+".deckd-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	keepOwner(draft, path)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return replace(draft.Name(), path)
}

// Holds reports whether the file at path has exactly this content and mode.
func Holds(path string, content []byte, mode fs.FileMode) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(content)) || info.Mode().Perm() != mode && runtime.GOOS != "windows" {
		return false
	}
	present, err := os.ReadFile(path)
	return err == nil && bytes.Equal(present, content)
}

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Remove deletes files, of which any may be missing.
func Remove(paths ...string) (err error) {
	for _, path := range paths {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Target follows links to the file that a write must replace. Unlike filepath.EvalSymlinks, it may be missing.
func Target(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		// The folder is resolved first, since ".." in a link starts from the real one.
		parent, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(parent)
		if errors.Is(err, fs.ErrNotExist) && name != "" {
			dir, err = Target(filepath.Clean(parent))
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // Not a link.
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", fmt.Errorf("%s: too many links", path)
}

// MissingFolders lists the folders that a write to path would make, deepest first.
func MissingFolders(path string) (folders []string) {
	for dir := filepath.Dir(path); !Exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// Writable reports whether Write could replace path without overriding its owner's wish.
func Writable(path string) bool {
	dir := filepath.Dir(path)
	if missing := MissingFolders(path); len(missing) > 0 {
		dir = filepath.Dir(missing[len(missing)-1])
	}
	return mayWrite(dir) && (!Exists(path) || mayWrite(path))
}
