package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

// installedHooks returns the commands in Claude Code's settings, by event.
func (d *desk) installedHooks() map[string][]string {
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	d.Must(json.Unmarshal([]byte(d.Read(d.claude.Settings())), &settings))
	commands := map[string][]string{}
	for event, groups := range settings.Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				commands[event] = append(commands[event], hook.Command)
			}
		}
	}
	return commands
}

func TestSetupThreeTimesOverALinkedFile(t *testing.T) {
	d := unconnected(t, lab.CurrentClaude)
	const own = "{\n\t\"permissions\": { \"defaultMode\": \"default\" },\n\t\"hooks\": {\n" +
		"\t\t\"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"touch own-hook-ran\" }] }]\n\t}\n}\n"
	target := filepath.Join(d.Dir, "dotfiles", "claude.json")
	d.Write(target, own)
	d.Must(os.Remove(d.claude.Settings()))
	d.Must(os.Symlink(target, d.claude.Settings()))
	d.Deckd()
	for range 3 {
		d.setup()
	}
	if link, err := os.Readlink(d.claude.Settings()); link != target {
		t.Errorf("the link is now %q: %v", link, err)
	}
	for event, commands := range d.installedHooks() {
		if ours := strings.Count(strings.Join(commands, "\n"), " claude"); ours != 1 {
			t.Errorf("%s has the hooks %q", event, commands)
		}
	}

	a := d.open()
	a.Prompt(model.Shell("touch made.txt"))
	a.Deckctl("approve", a.AwaitRequest().ID)
	a.AwaitFile("own-hook-ran")
	d.Deckctl("setup", "--undo", "--yes", "--no-service")
	if restored := d.Read(target); restored != own {
		t.Errorf("undo left:\n%s", restored)
	}
}

func TestInstalledHooksNeverDisturbTheAgent(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	hooks := d.installedHooks()
	if len(hooks["PermissionRequest"]) != 1 {
		t.Fatalf("setup installed %q", hooks)
	}
	session := payload.NewSession(d.Work, d.ClaudeDir)
	runEach := func(when string, input func(event string) string) {
		running := map[string]*lab.Process{}
		for event, commands := range hooks {
			command := d.Command("/bin/sh", "-c", commands[0])
			command.Stdin = strings.NewReader(input(event))
			running[event] = d.Start(command)
		}
		for event, hook := range running {
			if result := d.Wait(hook); result != (lab.Result{}) {
				t.Errorf("%s, %s: %s", when, event, result)
			}
		}
	}
	sound := func(event string) string {
		return string(session.Event(event, payload.Fields{"tool_name": "Bash", "tool_input": payload.Fields{"command": "ls"}}))
	}

	runEach("no input", func(string) string { return "" })
	runEach("broken input", func(event string) string { return sound(event)[:90] + "\xff\x00" })
	d.daemon.Signal(syscall.SIGSTOP)
	runEach("deckd frozen", sound)
	d.daemon.Kill()
	runEach("deckd killed", sound)
	d.Must(os.Remove(d.Paths.Socket()))
	runEach("deckd absent", sound)
	d.Must(os.RemoveAll(d.Paths.State))
	runEach("deckd's folder, and the hook in it, deleted", sound)
}

func TestTheAgentWorksOnWhileDeckdIsFrozen(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	a.daemon.Signal(syscall.SIGSTOP)
	a.Prompt(model.Shell("touch made.txt"), model.Say("Unharmed."))
	a.AwaitScreen(dialog)
	a.PressUntil("Enter", func() bool { return !a.Shows(dialog) })
	a.AwaitScreen("Unharmed.")

	a.daemon.Signal(syscall.SIGCONT)
	// The hooks that waited on the socket are taken all at once, so the prompt may be the last.
	a.AwaitEvents(a.id, deck.KindPrompt, 1)
	a.AwaitSession(a.id, "the turn's end", func(s deck.SessionDetail) bool {
		return s.Activity == deck.Done && s.Reply == "Unharmed." && s.Requests == 0
	})
	if prompts := a.Events(a.id, deck.KindPrompt); len(prompts) != 1 {
		t.Errorf("after the thaw the prompts are %+v", prompts)
	}
}
