package tmux

import (
	"context"
	"os"
	"os/exec"

	"github.com/creack/pty"

	"deckd/actors/deck"
	"deckd/actors/terminal"
)

// pageTerm is how a page's clients differ from people's terminals. It describes a subset of what xterm.js does.
const pageTerm = "xterm-color"

// AttachCommand shows one of deckd's terminals in the caller's own, also from inside another tmux.
func AttachCommand(program string, pane deck.Pane, flags ...string) *exec.Cmd {
	args := append([]string{"-u", "-N", "-S", pane.Socket}, flags...)
	command := exec.Command(program, append(args, "attach-session", "-t", pane.ID)...)
	command.Env = append(os.Environ(), "TMUX=")
	return command
}

// view is a tmux client on a terminal that deckd holds the other end of. If deckd stops reading, tmux drops its output and goes on.
type view struct {
	*os.File
	client *exec.Cmd
	left   func()
}

// View implements terminal.Host.
func (s *Server) View(_ context.Context, pane deck.Pane, size deck.TerminalSize) (terminal.View, error) {
	program, err := Find()
	if err != nil {
		return nil, err
	}
	client := AttachCommand(program, pane, "-T", "256,RGB,bpaste,focus,mouse,title")
	if client.Env = append(client.Env, "TERM="+pageTerm); !size.Typing {
		client.Args = append(client.Args, "-f", "read-only,ignore-size")
	}
	file, err := pty.StartWithSize(client, winsize(size))
	if err != nil {
		return nil, err
	}
	return view{file, client, func() {
		if size.Typing {
			s.giveSizeBack(pane)
		}
	}}, nil
}

// giveSizeBack returns a terminal to the size of whoever else shows it, or else to its first. Left at a phone's, its dialogs would not show whole.
func (s *Server) giveSizeBack(pane deck.Pane) {
	ctx, cancel := context.WithTimeout(context.Background(), replyTimeout)
	defer cancel()
	// resize-window also fixes the size for good, which the second command undoes. Both fail if the terminal has closed.
	_, _ = s.Run(ctx, Command{"resize-window", "-A", "-t", pane.ID}, Command{"set-option", "-wu", "-t", pane.ID, "window-size"})
}

func winsize(size deck.TerminalSize) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(size.Columns), Rows: uint16(size.Rows)} //nolint:gosec // Sizes are checked on their way in.
}

func (v view) Resize(size deck.TerminalSize) error { return pty.Setsize(v.File, winsize(size)) }

func (v view) Close() error {
	_ = v.client.Process.Kill() // It has exited if its terminal has closed.
	_ = v.client.Wait()
	v.left()
	return v.File.Close()
}
