// Package program keeps the stable copies of deckd's programs.
package program

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"deckd/drivers/safefile"
)

const (
	programMode  = 0o755
	originSuffix = ".origin"
)

// Program is one of deckd's programs. Hooks and the service run a copy, which outlasts a checkout or a package upgrade.
type Program struct {
	Name string
	Copy string
}

// In returns a program whose copy lies in a data folder.
func In(data, name string) Program {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	// Not bin: DECKD_HOME may be the prefix that the originals are installed under.
	return Program{name, filepath.Join(data, "libexec", name)}
}

// Source finds the original: beside the running program, or else on PATH.
func (p Program) Source() (string, error) {
	if self, err := os.Executable(); err == nil {
		if self, err = filepath.EvalSymlinks(self); err == nil {
			if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), p.Name)); err == nil {
				return beside, nil
			}
		}
	}
	if found, err := exec.LookPath(p.Name); err == nil {
		return found, nil
	}
	return "", fmt.Errorf("%s is neither beside %s nor on PATH; install all three programs with `make install`", p.Name, filepath.Base(os.Args[0]))
}

func (p Program) original() ([]byte, error) {
	source, err := p.Source()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(source)
}

// Copied reports whether the copy is there and can be run.
func (p Program) Copied() bool {
	_, err := exec.LookPath(p.Copy)
	return err == nil
}

// Stale reports whether the copy is missing or differs from the original. Without an original, any copy will do.
func (p Program) Stale() (bool, error) {
	content, err := p.original()
	if err != nil && p.Copied() {
		return false, nil
	}
	return !safefile.Holds(p.Copy, content, programMode), err
}

// Refresh brings the copy up to date.
func (p Program) Refresh() error {
	if stale, err := p.Stale(); err != nil || !stale {
		return err
	}
	source, err := p.Source()
	if err != nil {
		return err
	}
	return p.RefreshFrom(source)
}

// RefreshFrom makes the copy that of a file, which becomes its origin.
func (p Program) RefreshFrom(source string) error {
	content, err := os.ReadFile(source)
	if err != nil || safefile.Holds(p.Copy, content, programMode) {
		return err
	}
	if err := safefile.Write(p.Copy, content, programMode); err != nil {
		return err
	}
	return safefile.Write(p.Copy+originSuffix, []byte(source), 0o600)
}

// RefreshBeside takes the original from the folder of another program, if it has one.
func (p Program) RefreshBeside(other string) error {
	if source := filepath.Join(filepath.Dir(other), p.Name); safefile.Exists(source) {
		return p.RefreshFrom(source)
	}
	return nil
}

// Origin returns the file that the copy was made from, if that is still there. A copy that runs cannot find it by Source.
func (p Program) Origin() string {
	if origin, _ := os.ReadFile(p.Copy + originSuffix); safefile.Exists(string(origin)) {
		return string(origin)
	}
	return ""
}

// Remove deletes the copy, and the folders that only it needed.
func (p Program) Remove() error {
	err := safefile.Remove(p.Copy, p.Copy+".old", p.Copy+originSuffix)
	_ = os.Remove(filepath.Dir(p.Copy)) // The other program may be in it.
	return err
}

// Is reports whether a path leads to the copy.
func (p Program) Is(path string) bool {
	resolved, _ := filepath.EvalSymlinks(p.Copy)
	return path != "" && (path == p.Copy || path == resolved)
}
