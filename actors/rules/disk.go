package rules

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"deckd/actors/deck"
	"deckd/actors/rules/match"
)

// disk is this machine's.
type disk struct {
	checkout func(path string) (top, project string)
}

func (d disk) Checkout(file string) (top, project string) { return d.checkout(file) }

func (disk) IsDir(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

func (disk) Lacks(file string) bool {
	_, err := os.Lstat(file)
	return errors.Is(err, fs.ErrNotExist)
}

func (disk) Names(dir string) []string {
	const most = 2000
	// With the dot, the open fails on anything but a folder. On a pipe it would block.
	folder, err := os.Open(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(most) // What it could not read, a glob cannot either.
	return names
}

// Resolve also follows a link to a file that does not exist, since a write through it would make that file.
func (disk) Resolve(file string) (string, bool) {
	const maxLinks = 40
	missing := ""
	for links := 0; links < maxLinks; {
		resolved, err := filepath.EvalSymlinks(file)
		if err == nil {
			return filepath.Join(resolved, missing), true
		}
		dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(file), string(filepath.Separator)))
		if dir == "" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			break
		}
		switch target, err := os.Readlink(dir + name); {
		case err != nil:
			file, missing = dir, filepath.Join(name, missing)
		case filepath.IsAbs(target):
			file, links = target, links+1
		default:
			file, links = dir+target, links+1
		}
	}
	return "", false
}

// asWritten stands in for the disk in a trial over TCP, whose paths are never opened. It knows of one project.
type asWritten struct {
	match.Unopened
	place match.Place
}

func (w asWritten) Checkout(file string) (top, project string) {
	if _, inside := deck.Below(w.place.Dir, file); inside {
		return w.place.Top, w.place.Project
	}
	return "", ""
}

func (asWritten) IsDir(string) bool { return true }
