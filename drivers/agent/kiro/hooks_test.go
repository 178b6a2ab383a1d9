package kiro

import (
	"bufio"
	"os/exec"
	"testing"

	"deckd/config/need"
)

func TestOnlyTheCLIPassesForKiro(t *testing.T) {
	for name, want := range map[string]bool{"kiro-cli": true, "/opt/bin/kiro-cli-chat": true, "/usr/share/kiro/kiro": false, "kiro-cli-term": false} {
		shell := exec.CommandContext(t.Context(), need.Program(t, "sh"), "-c", "echo; read line")
		shell.Args[0] = name
		input, _ := shell.StdinPipe()
		output, _ := shell.StdoutPipe()
		if err := shell.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(output).ReadByte(); err != nil || isProcess(shell.Process.Pid) != want {
			t.Errorf("%s should give %t (%v)", name, want, err)
		}
		_ = input.Close()
		_ = shell.Wait() // The end of its input fails the read.
	}
}
