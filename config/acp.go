package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
)

const (
	acpKey     = "acp"
	acpExample = `command = ["opencode", "acp"]`
	maxACPName = 32
)

// takeACP takes the tables [acp.NAME] out of a file's values.
func takeACP(values map[string]any, c *Config) error {
	tables, isTable := values[acpKey].(map[string]any)
	if values[acpKey] != nil && !isTable {
		return errors.New("write each Agent Client Protocol agent under a line [acp.NAME]")
	}
	delete(values, acpKey)
	c.ACP = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		fields, isTable := tables[name].(map[string]any)
		if !isTable {
			return under(name, fmt.Errorf("acp.%s is no table; write a line [acp.NAME], and under it one such as %s", deck.Line(name, deck.NameLimit), acpExample))
		}
		command, err := readACP(name, fields)
		if err != nil {
			return under(name, fmt.Errorf("[acp.%s]: %w", deck.Line(name, deck.NameLimit), err))
		}
		c.ACP[name] = command
	}
	return nil
}

func readACP(name string, fields map[string]any) (command []string, _ error) {
	if name == "" || len(name) > maxACPName || name[0] < 'a' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return nil, fmt.Errorf("a name is up to %d small letters, digits and hyphens, and starts with a letter", maxACPName)
	}
	if slices.Contains([]string{"claude", "codex", "opencode", "shell", "sim", "generic", "kiro", "hermes", "orca", deck.AutoAgent, deck.OtherAgent}, name) {
		return nil, fmt.Errorf("deckd uses that name itself; choose another, such as %s-acp", name)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != "command" {
			return nil, under(key, fmt.Errorf("unknown setting %q; the only one is command", key))
		}
	}
	words, _ := fields["command"].([]any)
	for _, word := range words {
		if text, isText := word.(string); isText && !strings.ContainsRune(text, 0) {
			command = append(command, text)
		}
	}
	if len(command) == 0 || len(command) != len(words) || command[0] == "" {
		return nil, under("command", errors.New("command must list the program and its arguments, each in quotes, as in "+acpExample))
	}
	if rest, inHome := strings.CutPrefix(command[0], "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		command[0] = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(command[0]) && filepath.Base(command[0]) != command[0] { // It would run a file of whichever project a chat opens in.
		return nil, under("command", fmt.Errorf("%q is a relative path; give the whole path, or a name on the PATH", command[0]))
	}
	return command, nil
}
