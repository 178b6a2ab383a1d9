//go:build unix

package hookfile

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deckd/drivers/agent/connect"
)

var relay = Relay{Mark: "deckhook 'é'", Alone: `deckhook 'é' >"x" &`, Before: "deckhook 'é' >\"x\" & (\n", After: "\n)"}

func relayIn(t *testing.T) File {
	file := fileIn(t.TempDir())
	file.Relay = relay
	return file
}

func statusCommand(t failer, file File) string {
	var settings struct{ StatusLine struct{ Command string } }
	must(t, json.Unmarshal([]byte(strings.TrimPrefix(read(t, file.Path), "\ufeff")), &settings))
	return settings.StatusLine.Command
}

func undo(t failer, file File) (notes []string) {
	var plan connect.Plan
	must(t, file.PlanRemoval(&plan))
	for _, step := range plan.Steps {
		must(t, step.Do(context.Background()))
	}
	return plan.Notes
}

func TestTheRelayLeavesNoTrace(t *testing.T) {
	file := relayIn(t)
	rapid.Check(t, func(t *rapid.T) {
		original, want := drawSettings(t), relay.Alone
		write(t, file.Path, original)
		if own := rapid.SampledFrom([]string{"", `""`, `"~\/line.sh \u0027\u003c\u00e9'"`, `"echo \"数\\\" # note\n)"`}).Draw(t, ""); own != "" {
			head, rest, _ := strings.Cut(original, "{")
			comma := map[bool]string{false: ","}[strings.TrimSpace(rest)[0] == '}']
			original = head + `{"statusLine" : {"command":` + own + `, "padding": 2,"type":"command"}` + comma + rest
			write(t, file.Path, original)
			want = relay.Before + statusCommand(t, file) + relay.After
		}
		must(t, file.Set(newest))
		hooked := read(t, file.Path)
		for _, on := range []bool{true, true, false, true} {
			must(t, file.SetRelay(on))
			if on && statusCommand(t, file) != want || !on && read(t, file.Path) != hooked {
				t.Fatalf("with the relay %v: %s", on, read(t, file.Path))
			}
		}
		if undo(t, file); read(t, file.Path) != original {
			t.Fatalf("%q came back as %q", original, read(t, file.Path))
		}
	})
}

func TestUndoingTheRelayKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct {
		name, old, edit, want string
		notes                 int
	}{
		{"their own part", "mine", "better", "better", 0},
		{"other escapes", ">", `\u003e`, "mine", 0},
		{"a new command", "deckhook", "theirs", strings.Replace(relay.Before, "deckhook", "theirs", 1) + "mine" + relay.After, 0},
		{"our part", `\n)`, `\n) | head`, relay.Before + "mine\n) | head", 1},
	} {
		file := relayIn(t)
		write(t, file.Path, `{"statusLine":{"type":"command","command":"mine"}}`)
		must(t, file.SetRelay(true))
		write(t, file.Path, strings.Replace(read(t, file.Path), c.old, c.edit, 1))
		if notes := undo(t, file); statusCommand(t, file) != c.want || len(notes) != c.notes {
			t.Errorf("%s: %s, with the notes %q", c.name, read(t, file.Path), notes)
		}
	}
}

func TestTheRelayRefusesAStatusLineOfAnotherShape(t *testing.T) {
	file := relayIn(t)
	for _, line := range []string{`null`, `"line.sh"`, `{"type":"static","command":"x"}`, `{"type":"command"}`} {
		write(t, file.Path, "{\n\"statusLine\":"+line+"}")
		if _, err := file.CheckRelay(true); err == nil || !strings.Contains(err.Error(), `line 2: "statusLine" must be`) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}
