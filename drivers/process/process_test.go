package process_test

import (
	"strings"
	"testing"

	"deckd/drivers/process"
)

func TestTheSubcommandIsNoOptionsValue(t *testing.T) {
	for line, want := range map[string]string{
		"": "", "codex": "", "codex exec go": "exec", "codex -p review": "", "codex -C e --yolo resume": "resume", "codex --cd=e e": "e", "codex -- exec": "",
	} {
		if got := process.Subcommand(strings.Fields(line), []string{"-p", "-C", "--cd"}); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
