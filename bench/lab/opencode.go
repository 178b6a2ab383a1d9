package lab

import (
	"fmt"
	"path/filepath"
	"strings"

	"deckd/bench/model/completions"
)

// OpencodeVersion is the release under test.
const OpencodeVersion = "1.19.5"

// Opencode is the real opencode in a lab, with a scripted model.
type Opencode struct {
	*Agent
	// Config is its global config folder.
	Config string
}

const opencodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "model": "lab/scripted", "enabled_providers": ["lab"], "autoupdate": false, "share": "disabled", "snapshot": false,
  "permission": {"bash": "ask", "edit": "ask"},
  "provider": {"lab": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": %q, "apiKey": %q},
    "models": {"scripted": {"name": "Scripted", "limit": {"context": 200000, "output": 8000}}}
  }}
}
`

// Opencode puts opencode on the lab's PATH, set to ask before each command and edit. It installs no plugin.
func (l *Lab) Opencode() *Opencode {
	l.T.Helper()
	o := &Opencode{l.Agent("opencode", OpencodeVersion, completions.Handler), filepath.Join(l.Dir, ".config", "opencode")}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
		l.Setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	// Reading its own catalogue of models, none of which is used here, would be two fifths of a test's work.
	catalogue := filepath.Join(l.Dir, "opencode-models.json")
	l.Write(catalogue, "{}")
	l.Setenv("OPENCODE_MODELS_PATH", catalogue)
	// It installs its plugin library in a config folder that seems to lack it, and with a plugin present waits for that.
	l.Write(filepath.Join(o.Config, "node_modules", ".keep"), "")
	l.Write(filepath.Join(o.Config, "package-lock.json"), `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	l.Setenv("npm_config_offline", "true")
	l.Setenv("npm_config_registry", o.ModelURL)
	l.Write(filepath.Join(o.Config, "opencode.json"), fmt.Sprintf(opencodeConfig, o.ModelURL+"/v1", DummyKey))
	return o
}

// Open starts opencode in a terminal, and waits until it takes input.
func (o *Opencode) Open(args ...string) *Console {
	o.lab.T.Helper()
	console := o.Console(opencodeDraft, args...)
	AwaitOpencodeInput(console)
	return console
}

// AwaitOpencodeInput waits for the input box. A paste that comes while a dialog is in its place is lost.
func AwaitOpencodeInput(console *Console) {
	console.lab.T.Helper()
	console.lab.Eventually(func() error { return Unless(console.Draft() != "", "opencode shows no input box") })
}

// opencodeDraft finds the input box: the last run of lines with a bar at their left, which ends in the model's name.
func opencodeDraft(screen string) string {
	var box []string
	inBox := false
	for line := range strings.Lines(screen) {
		_, text, barred := strings.Cut(line, "┃")
		if barred && !inBox {
			box = nil
		}
		if inBox = barred; barred {
			box = append(box, strings.TrimSpace(text))
		}
	}
	if len(box) == 0 || !strings.Contains(box[len(box)-1], "Scripted") {
		return ""
	}
	return strings.Join(box, "\n")
}

// InterruptOpencode presses Esc, and again when opencode asks for that.
func InterruptOpencode(console *Console) {
	const first, second = "esc interrupt", "again to interrupt"
	console.lab.T.Helper()
	console.AwaitScreen(first)
	console.PressUntil("Escape", func() bool { return !console.Shows(first) })
	console.PressUntil("Escape", func() bool {
		screen := console.Screen()
		return !strings.Contains(screen, first) && !strings.Contains(screen, second)
	})
}
