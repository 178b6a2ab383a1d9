//go:build unix

package hookfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/drivers/safefile"
)

var (
	oldest = []string{"SessionStart", "PreToolUse", "PermissionRequest", "Stop"}
	newest = append([]string{"Interrupt", "PreCompact"}, oldest...)
	hook   = Hook{Command: "exec /data/deckhook --state /state", Mark: "/data/deckhook --state", Timeouts: map[string]int{"PermissionRequest": 86400}}
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func fileIn(dir string) File {
	return File{Path: filepath.Join(dir, "settings.json"), Hook: hook, Receipts: filepath.Join(dir, "receipts.json")}
}

func write(t failer, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func read(t failer, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func expect(t failer, path, want string) {
	t.Helper()
	if got := read(t, path); got != want {
		t.Fatalf("the file holds\n%q\nwant\n%q", got, want)
	}
}

func TestAdditionsFollowTheFilesLayout(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"minified": {`{"a":1}`, `{"a":1,"hooks":{"Stop":[{"hooks":[{"type":"command","command":"C"}]}]}}`},
		"tabs, CRLF and BOM": {
			"\ufeff{\r\n\t\"a\": 1\r\n}",
			"\ufeff{\r\n\t\"a\": 1,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\r\n\t\t\t\t\"hooks\": [\r\n\t\t\t\t\t{\r\n" +
				"\t\t\t\t\t\t\"type\": \"command\",\r\n\t\t\t\t\t\t\"command\": \"C\"\r\n\t\t\t\t\t}\r\n\t\t\t\t]\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}",
		},
		"after the user's hook": {
			"{\n  \"hooks\": {\"Stop\": [{\"hooks\": []}]}\n}\n",
			"{\n  \"hooks\": {\"Stop\": [{\"hooks\": []},{\"hooks\":[{\"type\":\"command\",\"command\":\"C\"}]}]}\n}\n",
		},
		"in the last of two keys": {
			`{"hooks":{},"hooks":{}}`, `{"hooks":{},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"C"}]}]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fileIn(t.TempDir())
			write(t, f.Path, c.before)
			must(t, f.Set([]string{"Stop"}))
			expect(t, f.Path, strings.Replace(c.after, `"C"`, `"`+hook.Command+`"`, 1))
			must(t, f.Set(nil))
			expect(t, f.Path, c.before)
		})
	}
}

func TestUndoRestoresOddFiles(t *testing.T) {
	wide, err := utf16.NewEncoder().String("{\r\n  \"a\": \"é😀\"\r\n}\r\n")
	must(t, err)
	for _, before := range []string{
		"", " \n", "\ufeff", "{}", "{ }\n", "{\n}", `{"hooks":null}`, `{"hooks": { }}`, `{"hooks":{"Stop":[ ],"Interrupt":null}}`,
		"{\"a\":\"caf\xe9\"}", `{"h\u006foks":{}}`, `{"n":1e400,"m":12345678901234567890.10}`, utf16Mark + wide,
	} {
		f := fileIn(t.TempDir())
		write(t, f.Path, before)
		for _, events := range [][]string{oldest, newest, {"PreCompact"}, newest} {
			must(t, f.Set(events))
			state, err := f.Inspect()
			must(t, err)
			if slices.Sort(state.Right); !slices.Equal(state.Right, slices.Sorted(slices.Values(events))) || len(state.Present) != len(events) {
				t.Fatalf("%q: got %+v, want %v", before, state, events)
			}
		}
		must(t, f.Set(nil))
		expect(t, f.Path, before)
		if safefile.Exists(f.Receipts) {
			t.Errorf("%q: the receipt stays", before)
		}
	}
}

func TestUndoKeepsLaterEdits(t *testing.T) {
	f := fileIn(t.TempDir())
	must(t, f.Set(newest))
	// Claude rewrites the whole file when a setting changes.
	var settings map[string]any
	must(t, json.Unmarshal([]byte(read(t, f.Path)), &settings))
	settings["model"] = "opus"
	ours := settings["hooks"].(map[string]any)["Stop"].([]any)[0].(map[string]any)
	ours["hooks"] = append(ours["hooks"].([]any), map[string]any{"command": "say done"})
	rewritten, err := json.Marshal(settings)
	must(t, err)
	write(t, f.Path, string(rewritten))
	if changes, err := f.Check(newest); changes || err != nil {
		t.Fatalf("a rewritten file needs changes: %v", err)
	}
	must(t, f.Set(nil))
	expect(t, f.Path, `{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]},"model":"opus"}`)
}

func TestAlteredAndDoubledEntriesAreRepaired(t *testing.T) {
	f := fileIn(t.TempDir())
	entry := `{"type":"command","command":"` + hook.Command + `"`
	good, other := `{"hooks":[`+entry+`}]}`, `{"hooks":[{"command":"`+"exec /other/deckhook --state /other"+`"}]}`
	write(t, f.Path, `{"hooks":{"Stop":[`+good+`,`+other+`,`+good+`],"PermissionRequest":[`+good+`],"PreToolUse":[{"matcher":"Bash","hooks":[`+entry+`}]}],`+
		`"Interrupt":[{"hooks":[{"command":"date; `+hook.Command+`"}]}]}}`)
	must(t, f.Set([]string{"Stop", "PermissionRequest", "PreToolUse"}))
	expect(t, f.Path, `{"hooks":{"Stop":[`+other+`,`+good+`],"PermissionRequest":[{"hooks":[`+entry+`,"timeout":86400}]}],"PreToolUse":[`+good+`]}}`)
}

func TestRefusalsNameLineAndCause(t *testing.T) {
	for before, want := range map[string]string{
		"{\n  // mine\n}":                  "line 2: a comment",
		"{\n  \"a\": 1,\n\n}":              "line 2: a comma after the last item",
		"{\n  \"a\": 1\n  \"b\": 2}":       "line 3: invalid character '\"'",
		"{\n  “a”: 1}":                     "line 2: U+201C '“' outside a string",
		"{\"a\":\n":                        "line 1: unexpected end",
		"\n[]":                             "line 2: the settings must be a JSON object",
		"{\n\"hooks\": []}":                `line 2: "hooks" must be an object`,
		"{\"hooks\": {\n\n\"Stop\": {}}}":  `line 3: "Stop" must be a list`,
		"\xfe\xff\x00{\x00}":               "save the file as UTF-8",
		strings.Repeat("[", 100_000):       "max depth",
		strings.Repeat(" ", sizeLimit+1):   "larger than 16 MiB",
		utf16Mark + "{\x00}\x00\x00\xd8\n": "damaged",
	} {
		f := fileIn(t.TempDir())
		write(t, f.Path, before)
		if err := f.Set(newest); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", before, err, want)
		}
		expect(t, f.Path, before)
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	dir := t.TempDir()
	// The link is relative, and lies in a folder that is reached through another.
	must(t, os.MkdirAll(filepath.Join(dir, "dotfiles", "claude"), 0o755))
	must(t, os.Symlink("dotfiles/claude", filepath.Join(dir, "claude")))
	f, target := fileIn(filepath.Join(dir, "claude")), filepath.Join(dir, "dotfiles", "new", "real.json")
	must(t, os.Symlink("../new/real.json", f.Path))

	must(t, f.Set(newest))
	if !strings.Contains(read(t, target), "deckhook") {
		t.Fatal("the dangling link's target has no hook")
	}
	must(t, f.Set(nil))
	if safefile.Exists(filepath.Dir(target)) {
		t.Fatal("the folder that setup made stays")
	}

	must(t, safefile.Write(target, []byte("{}"), 0o440))
	if err := f.Set(newest); err == nil || !strings.Contains(err.Error(), "real.json, which is read-only") {
		t.Fatalf("got %v", err)
	}
	must(t, os.Chmod(target, 0o664))
	must(t, f.Set(newest))
	must(t, f.Set(nil))
	if link, _ := os.Readlink(f.Path); link != "../new/real.json" || !safefile.Holds(target, []byte("{}"), 0o664) {
		t.Fatalf("the link leads to %q, or its target changed", link)
	}
}

func TestLaterGroupsKeepTheirPlacesWhereThatMatters(t *testing.T) {
	f := fileIn(t.TempDir())
	f.Hook.KeepPlaces = true
	ours, theirs := `{"hooks":[{"type":"command","command":"`+hook.Command+`"}]}`, `{"hooks":[{"command":"say done"}]}`
	write(t, f.Path, `{"hooks":{"Stop":[`+theirs+`,`+ours+`,`+theirs+`],"Interrupt":[`+theirs+`,`+ours+`,`+ours+`]}}`)
	if state, err := f.Inspect(); err != nil || state.Places["Stop"] != (Place{Group: 1}) {
		t.Errorf("got %+v, %v", state, err)
	}
	must(t, f.Set(nil))
	expect(t, f.Path, `{"hooks":{"Stop":[`+theirs+`,{"hooks":[]},`+theirs+`],"Interrupt":[`+theirs+`]}}`)
}
