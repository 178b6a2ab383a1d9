package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/config"
	"deckd/drivers/service/process"
)

const (
	// startLimit leaves time for migrations and a full spool.
	startLimit = time.Minute
	stopLimit  = 10 * time.Second
	pollEvery  = 20 * time.Millisecond
)

// Running reports whether the home has a deckd, even one that does not answer.
func (h *Home) Running() bool { return process.Running(h.Paths) }

// Status asks the running deckd about itself. Outdated also covers a service whose copy is behind the original.
func (h *Home) Status(ctx context.Context) (deck.Status, error) {
	status, err := cli.Call(ctx, h.env, ops.Status, ops.None{})
	// With the lock held and no socket, deckd is on its way up or down.
	for deadline := time.Now().Add(h.env.Patience); errors.Is(err, cli.ErrNotRunning) && h.Running(); {
		if time.Now().After(deadline) {
			return status, cli.ErrFrozen
		}
		time.Sleep(pollEvery)
		status, err = cli.Call(ctx, h.env, ops.Status, ops.None{})
	}
	if h.Daemon.Is(status.Executable) && !status.Outdated {
		status.Outdated, _ = h.Daemon.Stale()
	}
	return status, err
}

// Start starts deckd, through the service if there is one, and waits until it serves.
func (h *Home) Start(ctx context.Context) (deck.Status, error) {
	if err := os.MkdirAll(h.State, 0o700); err != nil {
		return deck.Status{}, err
	}
	stderr, err := os.OpenFile(h.ErrorFile(), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return deck.Status{}, err
	}
	child, err := h.launch(ctx, stderr)
	if err != nil {
		return deck.Status{}, err
	}
	var exit error
	for deadline := time.Now().Add(startLimit); time.Now().Before(deadline); {
		status, err := cli.Call(ctx, h.env, ops.Status, ops.None{})
		// A child that lost a race to start must be gone first, or it would take over after the next stop.
		if err == nil && (child.PID == 0 || child.PID == status.PID || exit != nil) {
			return status, nil //nolint:nilerr // The winner serves.
		}
		if said := h.LastWords(); (said != "" || exit != nil) && !h.Running() {
			return status, fmt.Errorf("deckd did not start: %s", cmp.Or(said, fmt.Sprint(exit)))
		}
		select {
		case exit = <-child.Exited:
			exit = cmp.Or(exit, errors.New("it exited at once"))
		case <-time.After(pollEvery):
		}
	}
	return deck.Status{}, fmt.Errorf("deckd did not answer within %s; see %s", startLimit, h.Log())
}

// launch closes stderr. With a service there is no child.
func (h *Home) launch(ctx context.Context, stderr *os.File) (child process.Child, err error) {
	defer stderr.Close()
	if h.Hook.Copied() { // A new deckd wants the hook of the same build.
		if err := h.Hook.Refresh(); err != nil {
			return child, err
		}
	}
	if h.HasService() {
		err := h.Service.Probe(ctx)
		if err == nil {
			if err := errors.Join(stderr.Close(), h.Daemon.Refresh()); err != nil {
				return child, err
			}
			return child, h.Service.Start(ctx)
		}
		h.env.Note("Starting deckd without its service: %s.", err)
	}
	program, err := h.Daemon.Source()
	if err != nil {
		return child, err
	}
	env := os.Environ()
	for _, variable := range h.environment() { // Its paths are absolute, and deckd starts in another folder.
		env = append(env, variable.Name+"="+variable.Value)
	}
	return process.Start(program, h.State, env, stderr)
}

// LastWords returns the first whole line of deckd's standard error: its own message, or the head of a panic.
func (h *Home) LastWords() string {
	text, _ := os.ReadFile(h.ErrorFile())
	if line, _, whole := strings.Cut(string(text), "\n"); whole {
		return strings.TrimPrefix(strings.TrimSpace(line), "deckd: ")
	}
	return ""
}

// Restart leaves a running deckd alone when the next one plainly could not start.
func (h *Home) Restart(ctx context.Context) (deck.Status, error) {
	if _, err := config.Load(h.Paths, nil); err != nil {
		return deck.Status{}, err
	}
	if _, err := h.Daemon.Source(); err != nil && !h.HasService() {
		return deck.Status{}, err
	}
	if err := h.Stop(ctx); err != nil {
		return deck.Status{}, err
	}
	return h.Start(ctx)
}

// Stop ends deckd however it was started, even a frozen one, and waits until it is gone.
func (h *Home) Stop(ctx context.Context) error {
	// Asking comes first: it is audited, and deckd may refuse, as it does an agent.
	_, askErr := cli.Call(ctx, h.env, ops.Shutdown, ops.None{})
	if deck.CodeOf(askErr) == deck.Forbidden {
		return askErr
	}
	if h.HasService() && h.Service.Probe(ctx) == nil {
		if err := h.Service.Stop(ctx); err != nil {
			return err
		}
	}
	if askErr != nil {
		if err := process.End(h.Paths, false); err != nil {
			return err
		}
	}
	if h.awaitExit() {
		return nil
	}
	h.env.Note("deckd did not stop within %s; killing it.", stopLimit)
	if err := process.End(h.Paths, true); err != nil || h.awaitExit() {
		return err
	}
	return fmt.Errorf("deckd still holds %s", h.Lock())
}

func (h *Home) awaitExit() bool {
	for deadline := time.Now().Add(stopLimit); h.Running(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
