// Command deckhook carries an agent's hook payload to deckd:
//
//	deckhook AGENT [--state DIR] [--status-line] < payload
//
// It runs on every tool call and must never harm the agent: whatever happens, it exits 0
// and prints nothing but a decision. It links only the standard library.
package main

import (
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/spool"
)

func main() {
	guard(func() { run(os.Args[1:], os.Stdin, os.Stdout) })
}

// guard swallows a panic, whose exit status of 2 would block the user's prompt.
func guard(work func()) {
	defer func() { _ = recover() }()
	work()
}

func run(args []string, stdin io.Reader, stdout io.Writer) {
	now := time.Now()
	hook := deck.Hook{ID: deck.NewID(now), At: now, ParentPID: os.Getppid()}
	payload, readErr := io.ReadAll(io.LimitReader(stdin, deck.MaxHookBytes+1))
	home, ok := parseArgs(args, &hook)
	if len(payload) > deck.MaxHookBytes {
		_, _ = io.Copy(io.Discard, stdin) // A closed pipe would be an error in the agent.
		if ok && !hook.StatusLine {
			_ = spool.CountLost(home.Spool())
		}
		return
	}
	if !ok || readErr != nil || len(payload) == 0 {
		return
	}
	hook.Payload = payload
	if hook.StatusLine { // The next one replaces it, so it is neither spooled nor sent again.
		_, _ = post(home.Socket(), hook, time.Now().Add(ackTimeout), func(time.Time) {})
		return
	}
	// An agent started from inside Claude Code inherits these, and they do not describe it.
	if hook.Agent == "claude" {
		hook.PID, _ = strconv.Atoi(os.Getenv("CLAUDE_PID"))
		if entrypoint := os.Getenv("CLAUDE_CODE_ENTRYPOINT"); deck.ValidID(entrypoint) {
			hook.Entrypoint = entrypoint
		}
	}

	decision, acknowledged := deliver(home.Socket(), hook)
	if !acknowledged {
		_ = spool.Append(home.Spool(), hook) // There is nobody to tell.
	}
	if len(decision) > 0 && string(decision) != "{}" {
		signal.Ignore(syscall.SIGPIPE) // The agent may have stopped listening.
		_, _ = stdout.Write(decision)
	}
}

func parseArgs(args []string, hook *deck.Hook) (paths.Paths, bool) {
	if len(args) == 0 || !deck.ValidID(args[0]) {
		return paths.Paths{}, false
	}
	hook.Agent, hook.StatusLine = args[0], args[len(args)-1] == "--status-line"
	if len(args) >= 3 && args[1] == "--state" {
		return paths.Paths{State: args[2]}, true
	}
	home, err := paths.Find()
	return home, err == nil
}
