package lab

import (
	"fmt"
	"path/filepath"
	"strings"

	"deckd/bench/model"
	"deckd/bench/model/genai"
)

// GeminiVersion is the release of Gemini CLI that install-agents installs.
const GeminiVersion = "0.72.0"

// GeminiModel is fixed, since the default would ask a second model to choose one.
const GeminiModel = "gemini-2.5-pro"

// geminiSettings answers the first-run dialogs and keeps Gemini CLI from looking for the network.
const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": %q},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
  "privacy": {"usageStatisticsEnabled": false},
  "ui": {"showSpinner": false},
  "tools": {"useRipgrep": false}
}
`

// Gemini is the real Gemini CLI in a lab.
type Gemini struct {
	*Agent
	Home string
}

// Gemini puts Gemini CLI on the lab's PATH and has it trust Work. It installs no hooks.
func (l *Lab) Gemini() *Gemini {
	l.T.Helper()
	g := &Gemini{l.Agent("gemini", GeminiVersion, genai.Handler), filepath.Join(l.Dir, ".gemini")}
	// By default it loads itself twice, the second time in a child with more memory.
	l.Env = append(l.Env, "GOOGLE_GEMINI_BASE_URL="+g.ModelURL, "GEMINI_API_KEY="+DummyKey, "GEMINI_CLI_NO_RELAUNCH=true")
	l.Write(g.Settings(), fmt.Sprintf(geminiSettings, GeminiModel))
	l.Write(filepath.Join(g.Home, "trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, l.Work))
	return g
}

// Settings is the user's settings.json.
func (g *Gemini) Settings() string { return filepath.Join(g.Home, "settings.json") }

// Headless starts `gemini -p` on a script.
func (g *Gemini) Headless(script *model.Script, args ...string) *Process {
	g.lab.T.Helper()
	return g.lab.Start(g.lab.Command(g.Program, append([]string{"-p", script.Cue}, args...)...))
}

// Open starts Gemini CLI in a terminal, and waits until it takes input.
func (g *Gemini) Open(args ...string) *Console {
	g.lab.T.Helper()
	console := g.Console(geminiDraft, args...)
	console.AwaitScreen("Type your message")
	return console
}

// QuitGemini waits for the suggestions to catch up with its command, since Enter would run the first of them.
func QuitGemini(console *Console) {
	console.lab.T.Helper()
	console.Type("/quit")
	console.lab.Eventually(func() error {
		shown := console.Screen()
		return Unless(strings.Contains(shown, "Exit the cli") && !strings.Contains(shown, "Clear the screen"), "the suggestions are not those for /quit")
	})
	console.PressUntil("Enter", console.Exited)
}

// geminiDraft finds the input box, which is the last line with its mark. Earlier prompts have the mark too, but lie above the hints.
func geminiDraft(screen string) string {
	at := strings.LastIndex(screen, "\n─")
	if at < 0 {
		return ""
	}
	_, draft, _ := strings.Cut(screen[at:], "\n >")
	return draft
}
