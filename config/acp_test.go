package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"deckd/config/paths"
)

func TestAnACPEntryIsReadOrRefusedWithItsCause(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	for text, want := range map[string]string{
		"[acp.my-agent]\ncommand = ['~/bin/agent', 'a b']": `map["my-agent":["/home/a/bin/agent" "a b"]] <nil>`,
		"acp = 1":                             "under a line [acp.NAME]",
		"[acp]\ncommand = ['a']":              "acp.command is no table",
		"[acp.a]":                             "[acp.a]: command must list",
		"[acp.a]\ncommand = 'agent acp'":      "command must list",
		"[acp.a]\ncommand = ['agent', 1]":     "command must list",
		"[acp.a]\ncommand = ['./agent']":      "relative path",
		"[acp.a]\ncmd = ['agent']":            `unknown setting "cmd"`,
		"[acp.'a b']\ncommand = ['agent']":    "small letters",
		"[acp.opencode]\ncommand = ['agent']": "such as opencode-acp",
	} {
		home := paths.In(t.TempDir())
		if err := os.WriteFile(home.ConfigFile(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(home, nil); !strings.Contains(fmt.Sprintf("%q %v", c.ACP, err), want) {
			t.Errorf("%q gives %q and %v, want %s", text, c.ACP, err, want)
		}
	}
}
