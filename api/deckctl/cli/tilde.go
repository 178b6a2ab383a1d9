package cli

import (
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

// Tilde shortens a path in the home folder to one that starts with ~.
func Tilde(path string) string {
	home, _ := os.UserHomeDir() // Without one, nothing is shortened.
	if rest, inside := deck.Below(home, path); inside && len(home) > 1 {
		return filepath.Join("~", rest)
	}
	return path
}

// ExpandTilde puts the home folder for a leading ~, in a path that no shell has read.
func ExpandTilde(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}
