package hermes

import (
	"cmp"
	"context"
	_ "embed" // For the plugin.
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/ownfile"
	"deckd/drivers/safefile"
)

//go:embed plugin/plugin.py
var source string

// observed are the hooks that the plugin registers.
const observed = "pre_llm_call post_llm_call api_request_error on_session_end pre_tool_call post_tool_call " +
	"pre_approval_request post_approval_response subagent_start subagent_stop on_session_finalize on_session_reset"

type setup struct {
	home    connect.Home
	profile string
}

func newSetup(home connect.Home) connect.Agent { return setupIn(home) }

func setupIn(home connect.Home) setup {
	user, _ := os.UserHomeDir() // Without a home, it is just not found.
	return setup{home, cmp.Or(os.Getenv("HERMES_HOME"), filepath.Join(user, ".hermes"))}
}

// plugin is its name. Each deckd home has one of its own.
func (s setup) plugin() string { return "deckd-" + deck.Digest(s.home.Data)[:8] }

func (s setup) folder() string { return filepath.Join(s.profile, "plugins", s.plugin()) }

// loaded is a file that the plugin makes when Hermes loads it.
func (s setup) loaded() string { return filepath.Join(s.home.Data, "hermes-loaded") }

func (s setup) files() ownfile.Set {
	installed, _ := json.Marshal(map[string]string{"hook": s.home.Hook, "state": s.home.State, "loaded": s.loaded(), "hooks": observed})
	literal, _ := json.Marshal(string(installed)) // Python reads a JSON string as one of its own.
	return ownfile.Set{
		Receipts: filepath.Join(s.home.Data, "hermes-plugin.json"), Litter: "__pycache__",
		Files: map[string][]byte{
			filepath.Join(s.folder(), "__init__.py"): []byte(strings.Replace(source, `"@INSTALLED@"`, string(literal), 1)),
			filepath.Join(s.folder(), "plugin.yaml"): fmt.Appendf(nil,
				"# %s\nname: %s\nversion: 1.0.0\ndescription: Shows sessions in deckd, and changes nothing\nprovides_hooks: [%s]\n",
				ownfile.Mark, s.plugin(), strings.ReplaceAll(observed, " ", ", ")),
		},
	}
}

func (s setup) Name() string {
	if s.Found() && !safefile.Exists(s.folder()) {
		return "Hermes (without the plugin)"
	}
	return "Hermes"
}

// Found goes by the profile alone, since other programs are called hermes too.
func (s setup) Found() bool { return filepath.IsAbs(s.profile) && safefile.Exists(s.profile) }

func (setup) Switches() []connect.Switch {
	return []connect.Switch{{Name: Name, Help: "add a plugin that watches Hermes (=false removes it)"}}
}

func (s setup) enable() string {
	return "run `hermes plugins enable " + s.plugin() + "`, then restart Hermes"
}

func (s setup) Connect(_ context.Context, plan *connect.Plan, chosen []string) error {
	files := s.files()
	switch state := files.State(); {
	case slices.Contains(chosen, "no-"+Name):
		return s.Disconnect(plan)
	case state == ownfile.Current:
		return nil
	case state != ownfile.Outdated && !slices.Contains(chosen, Name):
		plan.Notes = append(plan.Notes, "To see Hermes's sessions too, run `deckctl setup --hermes`.")
		return nil
	}
	plan.Add("Write deckd's plugin for Hermes to "+s.folder(), func(context.Context) error {
		return errors.Join(safefile.Remove(s.loaded()), files.Install())
	})
	plan.Notes = append(plan.Notes, "Hermes loads only the plugins that you enable: "+s.enable()+".")
	return files.Check()
}

func (s setup) Disconnect(plan *connect.Plan) error {
	if safefile.Exists(s.loaded()) {
		plan.Add("Delete "+s.loaded(), func(context.Context) error { return safefile.Remove(s.loaded()) })
	}
	return s.files().PlanRemoval(plan)
}

func (s setup) Check(context.Context) (findings []connect.Finding, hooked bool) {
	const rerun = "run `deckctl setup --hermes`"
	f, state := connect.Finding{Level: connect.Warning}, s.files().State()
	switch {
	case state == ownfile.Missing:
		f.Code, f.Level, f.Cause = "hermes_unwatched", connect.OK, "Hermes is not watched; for that, "+rerun
	case state == ownfile.Blocked:
		f.Code, f.Cause, f.Fix = "hermes_plugin_blocked", "something else is in the place of deckd's plugin for Hermes", rerun+", which names it"
	case state == ownfile.Outdated:
		f.Code, f.Cause, f.Fix = "hermes_plugin_outdated", "deckd's plugin for Hermes is from another build, or was edited", rerun+", then restart Hermes"
	case !safefile.Exists(s.loaded()):
		f.Code, f.Cause, f.Fix = "hermes_plugin_unloaded", "Hermes has not loaded deckd's plugin since it was installed", s.enable()
	default:
		f.Code, f.Level, f.Cause = "hermes_plugin", connect.OK, "Hermes has loaded deckd's plugin"
	}
	return []connect.Finding{f}, state == ownfile.Current || state == ownfile.Outdated
}

func gaps(home connect.Home) []deck.Gap {
	if !setupIn(home).Found() {
		return nil
	}
	return []deck.Gap{{Why: "deckd only watches it"}}
}
