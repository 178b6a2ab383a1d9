package host

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

// named lists the hosts that an environment speaks of. Variables are inherited, so any of them may lie further out, or elsewhere.
func named(env []string) (hosts []deck.Pane) {
	// TMUX is the socket, the server's process and the session, with commas between.
	if parts := strings.Split(deck.Getenv(env, "TMUX"), ","); len(parts) >= 3 {
		hosts = append(hosts, deck.Pane{Host: deck.UserTmux, Socket: strings.Join(parts[:len(parts)-2], ",")})
	}
	if socket, ok := strings.CutPrefix(deck.Getenv(env, "KITTY_LISTEN_ON"), "unix:"); ok {
		hosts = append(hosts, deck.Pane{Host: deck.Kitty, Socket: socket})
	}
	if socket := deck.Getenv(env, "WEZTERM_UNIX_SOCKET"); socket != "" {
		hosts = append(hosts, deck.Pane{Host: deck.WezTerm, Socket: socket})
	}
	switch deck.Getenv(env, "TERM_PROGRAM") {
	case "iTerm.app":
		hosts = append(hosts, deck.Pane{Host: deck.ITerm2})
	case "Apple_Terminal":
		hosts = append(hosts, deck.Pane{Host: deck.TerminalApp})
	}
	return hosts
}

// Find returns the pane that is a process's controlling terminal, or a zero one. Only the innermost host can have that tty.
// An error means that a host which might have it did not answer.
func Find(ctx context.Context, pid int) (deck.Pane, error) {
	tty := process.Controlling(pid).TTY
	if tty == "" {
		return deck.Pane{}, nil
	}
	hosts := named(process.Environ(pid))
	// A nested tmux client is started without TMUX, which its parent still has.
	if lineage := process.Lineage(pid); len(lineage) > 1 && process.Controlling(lineage[1]).TTY == tty {
		for _, host := range named(process.Environ(lineage[1])) {
			if !slices.Contains(hosts, host) {
				hosts = append(hosts, host)
			}
		}
	}
	if pane, found := orcaPane(pid, tty); found {
		hosts = append(hosts, pane)
	}
	var failure error
	for _, pane := range hosts {
		var err error
		pane.TTY = tty
		if pane.ID, err = programOf(pane).find(ctx, pane); err == nil && pane.ID != "" {
			return pane, nil
		}
		failure = cmp.Or(failure, refusal(pane.Host, err))
	}
	return deck.Pane{}, failure
}
