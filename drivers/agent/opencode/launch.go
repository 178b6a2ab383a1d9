package opencode

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent/launch"
	"deckd/drivers/safefile"
)

const (
	configVariable  = "OPENCODE_CONFIG_CONTENT"
	openingVariable = "DECKD_OPENCODE_OPENING"
)

var (
	grammar = launch.Syntax{
		Flags:  []string{"--auto", "-c", "--continue", "--fork", "--mdns", "--mini", "--no-replay", "--print-logs", "--pure"},
		Values: []string{"--agent", "-m", "--model", "--prompt", "-s", "--session"},
		Lists:  []string{"--cors"},
		Single: [][]string{{"-m", "--model"}, {"--agent"}, {"--prompt"}, {"--port"}, {"--log-level"}},
	}
	choosers = []string{"-c", "--continue", "-s", "--session"}
	commands = []string{"acp", "attach", "pr", "run", "serve", "web"}
)

// launcher starts opencode with the plugin named in its environment. Where setup has installed that too, only one of the two acts.
type launcher struct {
	data string // the folder above opencode's own
	own  paths.Paths
}

// opening tells the plugin what its terminal shows, since opencode says nothing of a session before a prompt.
// plugin/src/deckd.ts reads it.
type opening struct {
	Socket  string `json:"socket"`
	Session string `json:"session,omitempty"`
	Latest  bool   `json:"latest,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	// Prompt is the plugin's to send, since opencode ignores --prompt beside --session.
	Prompt string `json:"prompt,omitempty"`
}

// ResumeCommand implements deck.Launcher.
func (launcher) ResumeCommand(session string) []string { return []string{Name, "--session", session} }

// Prepare implements deck.Launcher.
func (l launcher) Prepare(ctx context.Context, order deck.Launch) (deck.Launched, error) {
	line := grammar.Parse(order.Args)
	project, _ := line.Shift()
	if line.Has("--pure") || slices.Contains(commands, project) {
		return deck.Launched{}, deck.Errorf(deck.Invalid, "deckd's terminals are for opencode's own interface with plugins; use `deckctl run opencode` for --pure and its commands")
	}
	if err := launch.CheckHome(order, l.data, "XDG_DATA_HOME", ".local/share"); err != nil {
		return deck.Launched{}, err
	}
	config, err := l.addPlugins(deck.Getenv(order.Env, configVariable), map[string][]byte{})
	if err != nil {
		return deck.Launched{}, err
	}
	order.Env = append(order.Env, configVariable+"="+config)
	if order.Again {
		line = line.Without(choosers...).Without("--fork", "--prompt")
	}
	o := opening{Socket: Socket(l.own), Agent: line.Value("--agent"), Model: line.Value("-m", "--model")}
	session, prompt := cmp.Or(launch.Conversation(order), line.Value("-s", "--session")), line.Value("--prompt")
	if session != "" && !deck.ValidID(session) {
		return deck.Launched{}, deck.Errorf(deck.Invalid, "%q is no session of opencode's", deck.Line(session, deck.NameLimit))
	}
	// Only the terminal itself runs a slash command.
	if session == "" && !line.Has(choosers...) && !strings.HasPrefix(prompt, "/") {
		if session, err = l.create(ctx, order, launch.Path(order, project)); err != nil {
			return deck.Launched{}, err
		}
	}
	command := []string{Name}
	if session != "" {
		command, line = append(command, "--session", session), line.Without(choosers...)
	}
	if !line.Has("--fork") && (session != "" || line.Has(choosers...)) {
		o.Session, o.Latest, o.Prompt, line = session, session == "", prompt, line.Without("--prompt")
	}
	told, err := json.Marshal(o)
	return deck.Launched{
		Session: o.Session, Command: append(command, line.Words()...), Env: []string{configVariable + "=" + config, openingVariable + "=" + string(told)},
	}, err
}

// addPlugins writes the files of deckd's plugin and of any further ones, and returns the user's inline config with those among its plugins.
func (l launcher) addPlugins(inline string, files map[string][]byte) (string, error) {
	config, err := parseInline(inline)
	if err != nil {
		return "", err
	}
	files["opencode.ts"] = plugin(l.own)
	for name, content := range files {
		file := filepath.Join(l.own.Terminals(), name)
		if !safefile.Holds(file, content, pluginMode) {
			if err := safefile.Write(file, content, pluginMode); err != nil {
				return "", err
			}
		}
		plugins, _ := config["plugin"].([]any)
		config["plugin"] = append(plugins, (&url.URL{Scheme: "file", Path: file}).String())
	}
	text, err := json.Marshal(config)
	return string(text), err
}

func parseInline(inline string) (config map[string]any, err error) {
	text, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(inline), "{}") + "\n"))
	if err != nil || json.Unmarshal(text, &config) != nil || config == nil {
		return nil, deck.Errorf(deck.Invalid, "%s is not a JSON object, so deckd cannot add its plugin", configVariable)
	}
	return config, nil
}

// create imports an empty session, which is the one way to choose an id. With a plugin named, opencode waits for its own npm
// install; without, it would exit in the middle, and the terminal would wait a minute for the lock that it left.
func (l launcher) create(ctx context.Context, order deck.Launch, dir string) (string, error) {
	now := time.Now()
	// opencode's own ids begin with 48 bits that fall with time.
	id := fmt.Sprintf("ses_%012x%s", ^(now.UnixMilli()<<12)&(1<<48-1), rand.Text()[:14])
	export, err := json.Marshal(map[string]any{"messages": []any{}, "info": map[string]any{
		"id": id, "slug": order.Terminal, "projectID": "global", "directory": dir, "version": "",
		"title": "New session - " + now.UTC().Format("2006-01-02T15:04:05.000Z"), // opencode replaces only a title of this form.
		"time":  map[string]any{"created": now.UnixMilli(), "updated": now.UnixMilli()},
	}})
	if err != nil {
		return "", err
	}
	file := l.own.TerminalSettings(order.Terminal)
	command, err := launch.Command(ctx, order, Name, "import", file)
	if err == nil {
		err = safefile.Write(file, export, 0o600)
	}
	if err != nil {
		return "", err
	}
	defer safefile.Remove(file) //nolint:errcheck // It also goes with its terminal.
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), id) {
		return "", deck.Errorf(deck.Conflict, "opencode could not make a session: %s", deck.Line(cmp.Or(string(output), fmt.Sprint(err)), 2*deck.SummaryLimit))
	}
	return id, nil
}
