package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"deckd/bench/model"
	"deckd/bench/model/responses"
	"deckd/drivers/agent/codex/appserver"
)

// CodexVersion is the release of Codex that install-agents installs.
const CodexVersion = "0.177.4"

// Texts of Codex's terminal.
const (
	CodexDialog = "1. Yes, proceed"
	codexReady  = "? for shortcuts"
	codexReview = "Hooks need review"
)

// codexConfig answers the first-run dialogs and keeps Codex from looking for the network.
const codexConfig = `# The lab's Codex.
model = "gpt-6.2-sol"
model_provider = "lab"
approval_policy = "on-request"
sandbox_mode = "read-only"
web_search = "disabled"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
suppress_unstable_features_warning = true
analytics.enabled = false
feedback.enabled = false
tui.animations = false

[model_providers.lab]
name = "Lab"
base_url = "%s/v1"
env_key = "LAB_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[features]
apps = false
plugins = false
daemon_updates = false
daemon_auto_start = false
api_key_model_discovery = false
request_permissions_tool = true

[projects.%q]
trust_level = "trusted"
`

// Codex is the real Codex in a lab.
type Codex struct {
	*Agent
	Home string
}

// Codex puts Codex on the lab's PATH. It installs no hooks and starts no shared server.
func (l *Lab) Codex() *Codex {
	l.T.Helper()
	c := &Codex{l.Agent("codex", CodexVersion, responses.Handler), filepath.Join(l.Dir, ".codex")}
	// The program itself, since a kill of npm's wrapper would leave it running.
	native, _ := filepath.Glob(filepath.Join(filepath.Dir(c.Program), "..", "@openai", "codex-*", "vendor", "*", "bin", "codex"))
	l.Must(Unless(len(native) == 1, "the package of Codex holds the programs %q, want one", native))
	c.Program = native[0]
	l.Setenv("LAB_API_KEY", DummyKey)
	l.Write(c.Config(), fmt.Sprintf(codexConfig, c.ModelURL, l.Work))
	return c
}

// Config is the user's config.toml.
func (c *Codex) Config() string { return filepath.Join(c.Home, "config.toml") }

// Hooks is the user's hooks.json.
func (c *Codex) Hooks() string { return filepath.Join(c.Home, "hooks.json") }

// UnloadSoon has the next Codex unload a thread without a client after a second instead of a minute.
// It is not for a test in which a terminal resumes a thread on the shared server: Codex exits if that is being unloaded just then.
func (c *Codex) UnloadSoon() {
	c.lab.Write(c.Config(), "thread_unload_delay_secs = 1\n"+c.lab.Read(c.Config()))
}

// Serve starts the shared server by hand. A terminal would first copy 400 MB to start it.
func (c *Codex) Serve() *Process {
	c.lab.T.Helper()
	socket := appserver.Socket(c.Home)
	server := c.lab.Start(c.lab.Command(c.Program, "app-server", "--listen", "unix://"))
	c.lab.Eventually(func() error {
		return Unless(appserver.Listener(socket) == server.PID, "Codex's server does not listen")
	})
	target, err := os.Readlink(socket)
	c.lab.Must(err)
	c.lab.T.Cleanup(func() {
		server.Signal(syscall.SIGKILL)
		_ = os.Remove(target) // It lies outside the home, and a clean exit has removed it.
	})
	return server
}

// JoinServer joins the shared server, as an editor would.
func (c *Codex) JoinServer() *appserver.Conn {
	c.lab.T.Helper()
	conn, err := appserver.Dial(c.lab.T.Context(), appserver.Socket(c.Home))
	c.lab.Must(err)
	return conn
}

// Launch starts Codex in a terminal, and waits for nothing. Without a shared server it runs embedded.
func (c *Codex) Launch(args ...string) *Console {
	c.lab.T.Helper()
	return c.Console(codexDraft, args...)
}

// Open starts Codex, trusts its hooks if it asks, and waits until it takes input.
func (c *Codex) Open(args ...string) *Console {
	c.lab.T.Helper()
	console := c.Launch(args...)
	c.lab.Eventually(func() error {
		screen := console.Screen()
		if strings.Contains(screen, codexReview) {
			console.PressUntil("2", func() bool { return !console.Shows(codexReview) || strings.HasPrefix(console.Draft(), "› 2.") })
			console.PressUntil("Enter", func() bool { return !console.Shows(codexReview) })
		}
		// The folder shows below the input box once there is a thread.
		return Unless(strings.Contains(screen, codexReady) && strings.Contains(screen, " · ~/"), "Codex takes no input")
	})
	return console
}

// Exec starts `codex exec` on a script.
func (c *Codex) Exec(script *model.Script, args ...string) *Process {
	c.lab.T.Helper()
	return c.lab.Start(c.lab.Command(c.Program, slices.Concat([]string{"exec", "--skip-git-repo-check"}, args, []string{script.Cue})...))
}

// codexDraft finds the last line with the mark, which is the input box or the selection of a dialog.
func codexDraft(screen string) string {
	screen = "\n" + screen
	line, _, _ := strings.Cut(screen[strings.LastIndex(screen, "\n›")+1:], "\n")
	return line
}
