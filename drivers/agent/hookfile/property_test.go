//go:build unix

package hookfile

import (
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// drawSettings writes valid settings with any white space, or one of the comments, between any two tokens.
func drawSettings(t *rapid.T, comments ...string) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	space := func() string {
		return pick(append([]string{"", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    ", " \t"}, comments...)...)
	}
	container := func(brackets string, item func() string) string {
		var parts []string
		for range rapid.IntRange(0, 3).Draw(t, "") {
			parts = append(parts, space()+item()+space())
		}
		return brackets[:1] + strings.Join(parts, ",") + space() + brackets[1:]
	}
	pair := func(key, value string) string { return `"` + key + `"` + space() + ":" + space() + value }
	group := func() string {
		return "{" + pair("hooks", container("[]", func() string { return `{"command":"deckhook claude"}` })) + "}"
	}
	event := func() string {
		return pair(pick("Stop", "Interrupt", "PreToolUse", "Setup"), pick("null", container("[]", group)))
	}
	return pick("", "\ufeff") + space() + container("{}", func() string {
		if rapid.Bool().Draw(t, "") {
			return pair("hooks", container("{}", event))
		}
		return pair(pick("model", "env", "é"), pick(`1.50`, `"<\u00e9>"`, `{"hooks":{}}`, `[ ]`))
	}) + space()
}

// decode reads settings as Claude does, and splits off the events that run our hook.
func decode(t *rapid.T, text string) (users map[string]any, ours []string) {
	must(t, json.Unmarshal(withoutComments([]byte(strings.TrimPrefix(text, "\ufeff"))), &users))
	hooks, _ := users["hooks"].(map[string]any)
	delete(users, "hooks")
	for event, groups := range hooks {
		groups, _ := groups.([]any)
		for i, group := range groups {
			entries := group.(map[string]any)["hooks"].([]any)
			if len(entries) == 1 && entries[0].(map[string]any)["command"] == hook.Command {
				ours = append(ours, event)
			} else {
				users["hooks/"+event+string(rune('0'+i))] = group
			}
		}
	}
	slices.Sort(ours)
	return users, ours
}

func TestAnyInstallsKeepTheUsersSettingsAndUndoToTheByte(t *testing.T) {
	f := fileIn(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		var comments []string
		if f.Comments = rapid.Bool().Draw(t, "comments"); f.Comments {
			comments = []string{" // note \"\n", "\r\n  // note\r\n  ", "/* note */", "\n  /* note,\n // } */ ", " /* note */\n"}
		}
		before := drawSettings(t, comments...)
		if f.Comments && rapid.Bool().Draw(t, "ends in a comment") {
			before += "// note"
		}
		write(t, f.Path, before)
		want, _ := decode(t, before)
		sets := [][]string{newest, oldest, {"Interrupt"}, {"Stop", "SessionEnd"}}
		for _, events := range rapid.SliceOfN(rapid.SampledFrom(sets), 1, 3).Draw(t, "installs") {
			must(t, f.Set(events))
			users, ours := decode(t, read(t, f.Path))
			if !reflect.DeepEqual(users, want) || strings.Count(read(t, f.Path), "note") != strings.Count(before, "note") ||
				!slices.Equal(ours, slices.Sorted(slices.Values(events))) {
				t.Fatalf("from %q came %q", before, read(t, f.Path))
			}
			if changes, err := f.Check(events); changes || err != nil {
				t.Fatalf("a second install would change %q: %v", read(t, f.Path), err)
			}
		}
		must(t, f.Set(nil))
		expect(t, f.Path, before)
	})
}
