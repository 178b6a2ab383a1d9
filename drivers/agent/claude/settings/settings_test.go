//go:build unix

package settings

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/drivers/safefile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommandNeverChanges(t *testing.T) {
	const want = `[ -x '/data/libexec/deckhook' ] || { cat >/dev/null 2>&1; exit 0; }; exec '/data/libexec/deckhook' claude --state '/state'`
	if got := Hook("/data/libexec/deckhook", "/state").Command; got != want {
		t.Fatalf("got %s", got)
	}
}

func TestCommandRunsFromAnyPathAndIsSilentWithoutItsProgram(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "o'brien \"$(touch x)\" `y` \\ * é\n;")
	program := filepath.Join(dir, "deckhook")
	run := func() string {
		shell := exec.Command("sh", "-c", Hook(program, dir).Command)
		shell.Dir, shell.Stdin = t.TempDir(), strings.NewReader(strings.Repeat("x", 1<<20))
		output, err := shell.CombinedOutput()
		must(t, err)
		return string(output)
	}
	if output := run(); output != "" {
		t.Errorf("without the program it prints %q", output)
	}
	must(t, safefile.Write(program, []byte("#!/bin/sh\nprintf '%s|' \"$@\"\n"), 0o755))
	if got, want := run(), "claude|--state|"+dir+"|"; got != want {
		t.Errorf("the program got %q, want %q", got, want)
	}
}

func TestEventsByVersion(t *testing.T) {
	for output, lacks := range map[string]string{
		"2.1.358 (Claude Code)\n":           "",
		"3.0.0-beta.1 (Claude Code)":        "",
		"22.1.0\n2.1.357 (Claude Code)\r\n": "Interrupt",
		"2.1.327\n":                         "PostToolBatch Interrupt PostModelSwitch",
		"2.1.50 (Claude Code)":              "PermissionDenied PostToolBatch StopFailure Interrupt PostCompact PostModelSwitch",
		"2.1.9 (Claude Code)":               "PermissionDenied PostToolUseFailure PostToolBatch StopFailure Interrupt PostCompact PostModelSwitch",
	} {
		version, err := parseVersion(output)
		must(t, err)
		got := slices.DeleteFunc(Version{2, 1, 358}.Events(), func(event string) bool { return slices.Contains(version.Events(), event) })
		if strings.Join(got, " ") != lacks {
			t.Errorf("%q lacks %v, want %s", output, got, lacks)
		}
	}
	if version, err := parseVersion("node 22.1.0: cannot find module"); err == nil {
		t.Errorf("read %s from an error", version)
	}
}
