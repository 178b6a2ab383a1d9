package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

const usersSettings = "{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]}\r\n}"

func TestSetupAsksFirst(t *testing.T) {
	m := newMachine(t)
	contains(t, exits(m.Lab, 1, "setup", "--no-service"), "18 hooks", "nothing was changed", "--yes")
	contains(t, m.Deckctl("setup", "--dry-run", "--yes"), "18 hooks", "dry run")
	answer := func(key, outcome string) {
		terminal := inTerminal(m.Lab, "deckctl setup --no-service")
		terminal.AwaitScreen("Go ahead?")
		terminal.Press(key, "Enter")
		terminal.AwaitScreen(outcome)
	}
	answer("n", "[exit 1]")
	if m.Exists(m.settings) || m.Exists(m.copyOf("deckhook")) || m.Exists(m.unit) {
		t.Fatal("something changed without a yes")
	}
	answer("y", "[exit 0]")
	if again := exits(m.Lab, 0, "setup", "--no-service"); strings.Count(again, "\n") != 1 || m.hooks() != 18 {
		t.Errorf("%d hooks, and a rerun says %q", m.hooks(), again)
	}
	m.Deckctl("setup", "--undo", "--yes")
	if left, _ := os.ReadDir(m.Paths.Data); m.Exists(m.settings) || len(left) > 0 {
		t.Errorf("the settings stay, or %v", left)
	}
}

func TestSetupFollowsVersions(t *testing.T) {
	m := newMachine(t)
	m.Write(m.settings, usersSettings)
	for _, step := range []struct {
		version, says string
		hooks         int
	}{{"2.1.328", "Add 17", 17}, {"2.2.0", "Adjust", 18}, {"2.1.60", "Adjust", 12}, {"2.1.358", "Adjust", 18}, {"garbled", "unknown", 12}} {
		m.claude(step.version)
		if contains(t, m.Deckctl("setup", "--yes", "--no-service"), step.says); m.hooks() != step.hooks {
			t.Errorf("%s has %d hooks, want %d", step.version, m.hooks(), step.hooks)
		}
	}
	m.upgrade("deckhook")
	before := m.Read(m.settings)
	m.Deckctl("setup", "--yes", "--no-service")
	if !strings.HasSuffix(m.Read(m.copyOf("deckhook")), "newer") || m.Read(m.settings) != before {
		t.Error("the copy is stale, or the command changed")
	}
	if m.Deckctl("setup", "--undo", "--yes"); m.Read(m.settings) != usersSettings {
		t.Errorf("the undo left %q", m.Read(m.settings))
	}
}

func TestSetupRefusesWhatClaudeCannotRead(t *testing.T) {
	m := newMachine(t)
	m.Write(m.settings, "{\n  // mine\n}\n")
	contains(t, exits(m.Lab, 1, "setup", "--yes"), m.settings, "line 2: a comment")
	if m.Exists(m.copyOf("deckhook")) || m.Exists(m.unit) {
		t.Error("something changed")
	}
}

func TestEachRealClaudeStartsAndReportsAfterSetup(t *testing.T) {
	for _, version := range []lab.ClaudeVersion{lab.CurrentClaude, lab.ClaudeWithoutInterrupt, lab.ClaudeWithoutPID} {
		t.Run(string(version), func(t *testing.T) {
			l := lab.New(t)
			claude := l.Claude(version)
			contains(t, l.Deckctl("setup", "--yes", "--no-service"), "Claude Code "+string(version))
			l.Deckd()
			script := claude.Open().Prompt(model.Shell("touch made"))
			request := l.AwaitRequest()
			if detail := lab.JSON[deck.SessionDetail](l, "show", request.Session, "--json"); detail.PID == 0 {
				t.Error("the hook did not lead to the agent's process")
			}
			l.Deckctl("approve", request.ID)
			if l.AwaitResults(script, 1); !l.Exists(l.Path("made")) {
				t.Error("the command did not run")
			}
			l.Deckctl("doctor")
		})
	}
}

func TestServiceTakesOverAndGoesAgain(t *testing.T) {
	m := newSystemdMachine(t)
	m.Setenv("DECKD_MACHINE", "hunter2")
	foreground := m.Deckd()
	contains(t, m.Deckctl("setup", "--yes"), "Stop the running deckd", "--linger")
	status := lab.Call(m.Lab, ops.Status, ops.None{})
	if m.Wait(foreground.Process).Code != 0 || status.Executable != m.copyOf("deckd") || status.Machine != "hunter2" {
		t.Fatalf("got %+v", status)
	}
	if unit := m.Read(m.unit); strings.Contains(unit, "hunter2") || !strings.Contains(unit, "PATH="+m.Bin) || m.has("linger") || !m.has("enabled") {
		t.Errorf("lingering is on, or the unit is disabled or wrong:\n%s", unit)
	}
	contains(t, m.Deckctl("setup"), "Already set up")
	contains(t, m.Deckctl("doctor"), "systemd starts deckd")
	if m.Deckctl("setup", "--yes", "--linger"); !m.has("linger") || lab.Call(m.Lab, ops.Status, ops.None{}).PID != status.PID {
		t.Error("lingering is off, or deckd was restarted for it")
	}

	m.upgrade("deckd")
	contains(t, m.Deckctl("daemon", "status"), "older than the one on disk", "through systemd")
	if status := lab.JSON[deck.Status](m.Lab, "daemon", "restart", "--json"); status.Outdated || !strings.HasSuffix(m.Read(status.Executable), "newer") {
		t.Errorf("got %+v", status)
	}
	m.Deckctl("daemon", "stop")
	m.Write(m.Paths.ConfigFile(), "colour = 1\n")
	contains(t, exits(m.Lab, 1, "daemon", "start"), "did not start", `unknown setting "colour"`)

	m.Deckctl("setup", "--undo", "--yes")
	if m.Exists(m.unit) || m.has("enabled") || m.has("linger") || m.Exists(filepath.Dir(m.copyOf("deckd"))) {
		t.Error("something of the service stays")
	}
}

func TestLingeringIsAskedApart(t *testing.T) {
	m := newSystemdMachine(t)
	terminal := inTerminal(m.Lab, "deckctl setup")
	for _, question := range []string{"Go ahead?", "after you log out?"} {
		terminal.AwaitScreen(question)
		terminal.Press("y", "Enter")
	}
	if terminal.AwaitScreen("[exit 0]"); !m.has("linger") {
		t.Error("lingering is off")
	}
}

func TestHooksAreInstalledWithoutAServiceManager(t *testing.T) {
	m := newSystemdMachine(t)
	m.Write(filepath.Join(m.Dir, "no-bus"), "")
	contains(t, m.Deckctl("setup", "--yes"), "Failed to connect to bus", "deckctl daemon start")
	if m.hooks() != 18 || m.Exists(m.unit) {
		t.Errorf("%d hooks, or a unit was left", m.hooks())
	}
}

func TestUninstall(t *testing.T) {
	m := newMachine(t)
	m.Write(m.settings, usersSettings)
	m.Deckctl("setup", "--yes")
	m.Deckctl("daemon", "start")
	s := working(m.Lab, "")
	exits(m.Lab, 1, "uninstall", "--purge")
	contains(t, m.Deckctl("uninstall", "--yes"), "Still running", s.ID)
	exits(m.Lab, 1, "daemon", "status")
	if m.Read(m.settings) != usersSettings || m.Exists(m.unit) || m.Exists(m.copyOf("deckhook")) || !m.Exists(m.Paths.Database()) {
		t.Fatal("a hook or the service stays, or the history is gone")
	}

	m.Hook(s.End())
	m.Write(m.Paths.ConfigFile(), "")
	for _, theirs := range []string{"logs/deckd-notes.log", "notes.txt"} {
		m.Write(filepath.Join(m.Paths.State, theirs), "")
	}
	m.Deckctl("uninstall", "--purge", "--yes")
	if left := m.Run("/bin/sh", "-c", `cd "$DECKD_HOME" && find . | LC_ALL=C sort`).Stdout; left != ".\n./logs\n./logs/deckd-notes.log\n./notes.txt\n" {
		t.Errorf("the purge left\n%s", left)
	}
}
