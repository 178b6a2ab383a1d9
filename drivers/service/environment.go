package service

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Variable is one entry of deckd's environment.
type Variable struct {
	Name, Value string
	// Secret keeps it out of files that others can read.
	Secret bool
}

// Environment returns the variables by which a deckd that starts elsewhere finds what this process does.
func Environment() (env []Variable) {
	var search []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(search, dir) {
			search = append(search, dir)
		}
	}
	if len(search) > 0 {
		env = append(env, Variable{Name: "PATH", Value: strings.Join(search, string(filepath.ListSeparator))})
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) {
			env = append(env, Variable{Name: name, Value: dir})
		}
	}
	for _, name := range []string{"DECKD_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "KIRO_HOME", "HERMES_HOME"} {
		if dir, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			env = append(env, Variable{Name: name, Value: dir})
		}
	}
	// Any setting may hold a password, as the database's URL does.
	setting := regexp.MustCompile(`^DECKD_\w+$`)
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		if name, value, _ := strings.Cut(entry, "="); setting.MatchString(name) && name != "DECKD_HOME" && value != "" {
			env = append(env, Variable{Name: name, Value: value, Secret: true})
		}
	}
	return env
}
