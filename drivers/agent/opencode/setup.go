package opencode

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/ownfile"
	"deckd/drivers/safefile"
)

const pluginMode = 0o600

type setup struct {
	home         connect.Home
	config, file string
}

// configIn is opencode's config folder, which is the same on every system.
func configIn(xdg, home string) string {
	return filepath.Join(cmp.Or(xdg, filepath.Join(home, ".config")), Name)
}

func newSetup(home connect.Home) connect.Agent { return setupIn(home) }

func setupIn(home connect.Home) setup {
	user, _ := os.UserHomeDir() // Without a home, the agent is just not found.
	config := configIn(os.Getenv("XDG_CONFIG_HOME"), user)
	// Each deckd home has a file of its own.
	return setup{home, config, filepath.Join(config, "plugins", "deckd-"+deck.Digest(home.Data)[:8]+".ts")}
}

func (setup) Name() string { return Name }

func (setup) Switches() []connect.Switch { return nil }

func (s setup) Found() bool {
	_, err := exec.LookPath(Name)
	return filepath.IsAbs(s.config) && (err == nil || safefile.Exists(s.config))
}

func (s setup) files() ownfile.Set {
	return ownfile.Set{Files: map[string][]byte{s.file: plugin(s.home.Paths)}, Receipts: filepath.Join(s.home.Data, "opencode-plugin.json")}
}

func (s setup) Connect(_ context.Context, plan *connect.Plan, _ []string) error {
	files, says := s.files(), "Add deckd's plugin for opencode as "
	if state := files.State(); state == ownfile.Current {
		return nil
	} else if state == ownfile.Outdated {
		says = "Update deckd's plugin for opencode in "
	}
	plan.Add(says+s.file, func(context.Context) error { return files.Install() })
	plan.Notes = append(plan.Notes, "An opencode that is running loads the plugin at its next start.")
	if !safefile.Exists(filepath.Join(s.config, "node_modules")) {
		plan.Notes = append(plan.Notes, "With any plugin present, opencode's start waits for an npm download of its own until that has succeeded once.")
	}
	return files.Check()
}

func (s setup) Disconnect(plan *connect.Plan) error { return s.files().PlanRemoval(plan) }

// Check never counts the plugin as a hook, since it does not need deckhook.
func (s setup) Check(ctx context.Context) (findings []connect.Finding, hooked bool) {
	const rerun = "run `deckctl setup`"
	finding := connect.Finding{Code: "opencode_plugin", Level: connect.OK, Cause: "opencode has deckd's plugin"}
	switch s.files().State() {
	case ownfile.Blocked:
		finding = connect.Finding{
			Code: "opencode_plugin_blocked", Level: connect.Fault, Private: s.file,
			Cause: "something else is in the place of deckd's plugin for opencode", Fix: "move it away, then " + rerun,
		}
	case ownfile.Missing:
		finding = connect.Finding{Code: "opencode_plugin_missing", Level: connect.Fault, Cause: "opencode lacks deckd's plugin", Fix: rerun}
	case ownfile.Outdated:
		finding = connect.Finding{
			Code: "opencode_plugin_outdated", Level: connect.Warning,
			Cause: "deckd's plugin for opencode is from another build, or was edited", Fix: rerun + ", then restart opencode",
		}
	case ownfile.Current:
		findings = s.checkProcesses(ctx)
	}
	return append([]connect.Finding{finding}, findings...), false
}

func (s setup) checkProcesses(ctx context.Context) []connect.Finding {
	info, err := os.Stat(s.file)
	if err != nil {
		return nil
	}
	older := startedBefore(ctx, s.config, info.ModTime())
	if len(older) == 0 {
		return nil
	}
	return []connect.Finding{{
		Code: "opencode_restart_needed", Level: connect.Warning, Private: fmt.Sprint("Process ids: ", older),
		Cause: fmt.Sprintf("%d running opencode process(es) began before the plugin was installed or updated", len(older)),
		Fix:   "restart them; `opencode --continue` takes the last session up again",
	}}
}
