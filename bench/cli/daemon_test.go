package cli

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/agent/connect"
)

func TestDaemonWithoutAService(t *testing.T) {
	m := newMachine(t)
	contains(t, exits(m.Lab, 1, "daemon", "status"), "not running")
	contains(t, m.Deckctl("daemon", "stop"), "was not running")
	first := lab.JSON[deck.Status](m.Lab, "daemon", "start", "--json")
	contains(t, m.Deckctl("daemon", "start"), "already running")
	contains(t, m.Deckctl("version"), "deckctl "+first.Version, "deckd "+first.Version)

	m.upgrade("deckd")
	contains(t, m.Deckctl("daemon", "status"), "older than the one on disk")
	m.Write(m.Paths.ConfigFile(), "listen = \n")
	contains(t, exits(m.Lab, 1, "daemon", "restart"), "line 1")
	m.Deckctl("daemon", "status")
	m.Write(m.Paths.ConfigFile(), "")
	if second := lab.JSON[deck.Status](m.Lab, "daemon", "restart", "--json"); second.PID == first.PID || second.Outdated {
		t.Errorf("got %+v", second)
	}
	contains(t, m.Deckctl("daemon", "stop"), "stopped")

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	m.Must(err)
	defer taken.Close()
	m.Setenv("DECKD_LISTEN", taken.Addr().String())
	if said := exits(m.Lab, 1, "daemon", "start"); !strings.Contains(said, taken.Addr().String()) || strings.Count(said, "\n") != 1 {
		t.Errorf("got %q", said)
	}
	if m.has("calls") {
		t.Error("a service manager was called")
	}
}

func TestStartsAtOnceShareOneDeckd(t *testing.T) {
	m := newMachine(t)
	var starts []*lab.Process
	for range 4 {
		starts = append(starts, m.Start(m.Command("deckctl", "daemon", "start")))
	}
	for _, start := range starts {
		if result := m.Wait(start); result.Code != 0 {
			t.Errorf("got %s", result)
		}
	}
	m.Deckctl("daemon", "stop")
	exits(m.Lab, 1, "daemon", "status")
}

func TestAFrozenDeckdCanBeRestarted(t *testing.T) {
	m := newMachine(t)
	frozen := m.Deckd()
	frozen.Signal(syscall.SIGSTOP)
	m.Deckctl("daemon", "restart")
	m.Wait(frozen.Process)
	m.Deckctl("ls")
}

func TestDoctor(t *testing.T) {
	m := newMachine(t)
	host, _ := os.Hostname()
	// expect names the findings that are not ok, in order.
	expect := func(exit int, want ...string) {
		t.Helper()
		report := exits(m.Lab, exit, "doctor", "--json")
		var findings []connect.Finding
		m.Must(json.Unmarshal([]byte(report), &findings))
		var got []string
		for _, finding := range findings {
			if finding.Level != connect.OK && finding.Fix != "" {
				got = append(got, finding.Code)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if strings.Contains(report, m.Dir) || strings.Contains(report, "hunter2") || slices.Contains(strings.Fields(report), host) {
			t.Errorf("the report is not safe to share: %s", report)
		}
	}
	expect(1, "daemon_down", "claude_hooks_missing")
	m.Deckctl("setup", "--yes", "--no-service")
	m.Hook(payload.NewSession(m.Work, m.ClaudeDir).Prompt("hunter2"))
	expect(1, "daemon_down", "spool_backlog")
	m.Deckctl("daemon", "start")
	expect(0)

	m.claude("2.1.328")
	expect(1, "claude_hooks_too_new")
	m.Deckctl("setup", "--yes", "--no-service")
	m.claude("2.1.358")
	m.upgrade("deckhook")
	m.upgrade("deckd")
	m.Hook([]byte(`{"hook_event_name":"hunter2","session_id":"s"}`))
	lab.Await(m.Lab, "a problem", ops.Status, ops.None{}, func(s deck.Status) bool { return len(s.Problems) > 0 })
	expect(0, "daemon_outdated", "unknown_event", "claude_hooks_incomplete", "hook_program_outdated")
	m.Deckctl("setup", "--yes", "--no-service")
	m.Deckctl("daemon", "restart")

	m.Write(m.Paths.ConfigFile(), "[log]\nlevel = 'hunter2'\n")
	m.Must(os.Chmod(m.Paths.State, 0o755))
	m.Must(os.Remove(m.copyOf("deckhook")))
	m.Write(m.settings, strings.Replace(m.Read(m.settings), "{", `{"disableAllHooks":true,`, 1))
	expect(1, "config_invalid", "state_exposed", "claude_hooks_disabled", "hook_program_missing")
	contains(t, exits(m.Lab, 1, "doctor"), filepath.Base(m.Paths.ConfigFile())+": line 2: log.level", "Fix: run `chmod 700`")
	m.Write(m.settings, "{\nhunter2")
	expect(1, "config_invalid", "state_exposed", "claude_settings_unreadable")
}
