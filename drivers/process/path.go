package process

import (
	"os/exec"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

// LookPath finds a program as a shell with this environment would in dir, but never by a relative entry of its PATH.
func LookPath(program, dir string, env []string) (string, error) {
	var candidates []string
	switch {
	case filepath.IsAbs(program):
		candidates = []string{program}
	case strings.ContainsRune(program, filepath.Separator):
		candidates = []string{filepath.Join(dir, program)}
	default:
		for _, folder := range filepath.SplitList(deck.Getenv(env, "PATH")) {
			if filepath.IsAbs(folder) {
				candidates = append(candidates, filepath.Join(folder, program))
			}
		}
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", deck.Errorf(deck.Conflict, "%s is not on the PATH; install it, or name another agent", deck.Line(program, deck.NameLimit))
}
