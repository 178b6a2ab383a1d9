//go:build !windows

package awake

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// hold lasts until ctx ends. The lock lasts as long as a cat that reads from deckd, so it cannot outlive deckd.
func hold(ctx context.Context) error {
	command := exec.CommandContext(ctx, "systemd-inhibit", "--what=sleep", "--who=deckd", "--why=A coding agent is working", "cat")
	if runtime.GOOS == "darwin" {
		command = exec.CommandContext(ctx, "caffeinate", "-i", "cat")
	}
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	var complaint strings.Builder
	command.Stderr, command.Cancel, command.WaitDelay = &complaint, input.Close, time.Second
	err = command.Run()
	return errors.Join(fmt.Errorf("%s ended: %s", command.Args[0], strings.TrimSpace(complaint.String())), err)
}
