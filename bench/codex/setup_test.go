package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/bench/model"
)

// trustOf asks Codex itself how it takes each hook whose command holds a text.
func (d *desk) trustOf(text string) (statuses string) {
	var list struct {
		Data []struct {
			Hooks []struct{ Command, TrustStatus string }
		}
	}
	d.Must(d.JoinServer().Call(d.T.Context(), "hooks/list", object{"cwds": []string{d.Work}}, &list))
	for _, hook := range list.Data[0].Hooks {
		if strings.Contains(hook.Command, text) {
			statuses += hook.TrustStatus + " "
		}
	}
	return statuses
}

func TestSetupLeavesTheUsersConfigAndTrustAlone(t *testing.T) {
	const mine = `{"hooks": [{"type": "command", "command": "true mine"}]}`
	d := newDesk(t)
	dotfile := d.Path("../dotfiles/codex.toml")
	d.Write(dotfile, "notify = [\"true\"] # ring the bell\n"+d.Read(d.Config()))
	d.Must(os.Remove(d.Config()))
	d.Must(os.Symlink(dotfile, d.Config()))
	d.Write(d.Hooks(), `{"hooks": {"Stop": [`+mine+`]}}`)
	d.wantFinding("codex_hooks_missing")
	d.Serve()
	d.quit(d.Open())
	config := d.Read(dotfile)

	for range 3 {
		if said := d.setup(); !strings.Contains(said, "trust") {
			t.Errorf("setup says nothing of trust: %s", said)
		}
	}
	if link, _ := os.Readlink(d.Config()); link != dotfile || d.Read(dotfile) != config {
		t.Errorf("config.toml leads to %q, or has changed", link)
	}
	if ours, users := d.trustOf("deckhook"), d.trustOf("true mine"); ours != strings.Repeat("untrusted ", 12) || users != "trusted " {
		t.Errorf("deckd's hooks are %s, and the user's %s", ours, users)
	}
	d.wantFinding("codex_hooks_untrusted")

	d.Write(d.Hooks(), strings.Replace(d.Read(d.Hooks()), `'"}]}]`, `'"}]}, `+mine+`]`, 1))
	console := d.Open()
	d.wantFinding("codex_hooks")
	d.setup("--codex-approvals")
	d.wantFinding("codex_hooks")

	d.Must(os.Remove(filepath.Join(d.Paths.Data, "libexec", "deckhook")))
	console.Prompt(model.Say("Undisturbed."))
	if console.AwaitScreen("Worked for"); console.Shows("Hook failed") {
		t.Error("without deckhook, a hook fails")
	}
	d.setup("--undo")
	if ours, users := d.trustOf("deckhook"), d.trustOf("true mine"); ours != "" || users != "trusted trusted " {
		t.Errorf("after the undo, deckd's hooks are %s, and the user's %s", ours, users)
	}
	d.WantNoFile(filepath.Join(d.Paths.Data, "codex-approvals"))

	d.Write(d.Hooks(), "\ufeff"+d.Read(d.Hooks()))
	if users := d.trustOf("true mine"); users != "" {
		t.Errorf("Codex reads a file with a byte order mark: %s", users)
	}
	d.WantRefused("byte order mark", "setup", "--yes", "--no-service")
}

func TestDoctorShowsWhatIsUnknown(t *testing.T) {
	d := newDesk(t)
	gate := make(model.Gate)
	d.Exec(d.Script(gate))
	id := d.awaitSessions(1)[0]
	rollout, err := os.OpenFile(d.AwaitState(id, "working").Transcript, os.O_APPEND|os.O_WRONLY, 0)
	d.Must(err)
	_, err = rollout.WriteString(`{"timestamp":"2030-01-01T00:00:00Z","type":"from_the_future","payload":[]}` + "\n")
	d.Must(err)
	d.Must(rollout.Close())
	close(gate)
	d.AwaitEvents(id, "reply", 1)
	d.wantFinding("codex_unknown_record")

	d.WriteProgram("newer/codex", "#!/bin/sh\necho codex-cli 9.0.0\n")
	d.Setenv("PATH", d.Path("newer")+":"+d.Getenv("PATH"))
	d.wantFinding("codex_version_untested")
}
