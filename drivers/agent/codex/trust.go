package codex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"deckd/drivers/agent/hookfile"
	"deckd/drivers/watch"
)

// config is what deckd reads of config.toml. It never writes there: trust is the user's to grant.
type config struct {
	Features struct {
		Hooks           *bool
		DaemonAutoStart *bool `toml:"daemon_auto_start"`
	}
	TUI struct {
		TerminalTitle []string `toml:"terminal_title"`
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func readConfig(h home) (c config, err error) {
	text, err := watch.ReadFile(h.path("config.toml"), 16<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	err = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &c)
	return c, err
}

// untrusted lists the events whose hook Codex skips. Trust goes by a hook's place and a hash of its definition.
func (c config) untrusted(file hookfile.File, state hookfile.State) (events []string) {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(file.Path)) // Codex resolves CODEX_HOME, but not its default.
	capital := regexp.MustCompile(`\B[A-Z]`)
	for _, event := range state.Right {
		place, name := state.Places[event], strings.ToLower(capital.ReplaceAllString(event, "_$0"))
		if !slices.ContainsFunc([]string{file.Path, filepath.Join(folder, filepath.Base(file.Path))}, func(path string) bool {
			stored := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", path, name, place.Group, place.Index)]
			return stored.TrustedHash == hookHash(name, file.Hook.Command, place.Timeout) && (stored.Enabled == nil || *stored.Enabled)
		}) {
			events = append(events, event)
		}
	}
	return events
}

func hookHash(event, command string, timeout int) string {
	if event == "interrupt" || event == "session_end" {
		timeout = min(cmp.Or(timeout, 1), 3)
	}
	var definition bytes.Buffer
	encoder := json.NewEncoder(&definition)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(object{ // Plain values.
		"event_name": event, "hooks": []object{{"async": false, "command": command, "timeout": cmp.Or(timeout, 600), "type": "command"}},
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(definition.Bytes())))
}
