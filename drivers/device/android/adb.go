package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

// callTime allows for the call that starts adb's server.
const callTime = 10 * time.Second

func (d Driver) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "adb", args...)
	process.Detach(command)
	command.WaitDelay = time.Second // A server that it starts may keep its pipes.
	if !d.discovers {
		command.Env = append(os.Environ(), "ADB_MDNS=0") // Or that server would search the network.
	}
	return command
}

func (d Driver) call(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	output, err := d.command(ctx, args...).CombinedOutput()
	switch said := deck.LastLine(string(output), deck.SummaryLimit); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return string(output), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", deck.Errorf(deck.Conflict, "adb is not on deckd's PATH; install Android's platform tools")
	case ctx.Err() != nil:
		return "", deck.Errorf(deck.Unavailable, "adb %s did not answer in time", strings.Join(args, " "))
	default:
		return "", deck.Errorf(deck.Unavailable, "adb %s: %s", strings.Join(args, " "), cmp.Or(said, err.Error()))
	}
}

// attached is one row of `adb devices -l`.
type attached struct{ serial, state, model string }

func (d Driver) list(ctx context.Context) (all []attached, err error) {
	output, err := d.call(ctx, "devices", "-l")
	_, rows, _ := strings.Cut(output, "List of devices attached")
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		if len(fields) < 2 || fields[0] == "*" || fields[0] == "adb" || strings.HasPrefix(row, "(no serial") { // Older ones put their server's news here.
			continue
		}
		found := attached{serial: fields[0], state: fields[1]}
		if found.state == "no" {
			found.state = "no permissions"
		}
		for _, field := range fields[2:] {
			if model, ok := strings.CutPrefix(field, "model:"); ok {
				found.model = strings.ReplaceAll(model, "_", " ")
			}
		}
		all = append(all, found)
	}
	return all, err
}

// hindrance says why a device cannot be used yet.
func (a attached) hindrance() error {
	switch a.state {
	case "device":
		return nil
	case "":
		return errors.New("it is not plugged in, or USB debugging is off")
	case "unauthorized":
		return errors.New("allow USB debugging on its screen")
	case "no permissions":
		return errors.New("this user may not open it; add a udev rule, or join the group plugdev")
	}
	return fmt.Errorf("adb says it is %s", a.state)
}

// signal is a writer that only tells that something was written.
type signal chan struct{}

func (s signal) Write(text []byte) (int, error) {
	select {
	case s <- struct{}{}:
	default:
	}
	return len(text), nil
}
