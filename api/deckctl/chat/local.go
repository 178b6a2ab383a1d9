package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

// runLocally lends the terminal to a command, so that it has its colours, its input and Ctrl-C as in a shell.
func (m *model) runLocally(line string) error {
	if strings.TrimSpace(line) == "" {
		return errors.New("a command has to follow, as in !ls")
	}
	if m.chat.Relayed {
		return errors.New("this chat's folder is on " + m.chat.Machine + ", and ! runs commands only on this machine")
	}
	command := exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", line)
	if runtime.GOOS == "windows" {
		command = exec.Command("powershell", "-NoProfile", "-Command", line)
	}
	command.Dir, command.Stdin, command.Stdout, command.Stderr = m.chat.Cwd, os.Stdin, os.Stdout, os.Stderr
	m.print(tui.Hang((screen.Bold + ";" + screen.Yellow).Of("! "), tui.Spaces(2), m.paragraphs(screen.Bold, strings.TrimSpace(line), m.room()-2)))
	// A row of spaces wraps only after output that lacks its last line break, which the next frame would cover.
	endLine := strings.Repeat(" ", m.Width) + "\r" + ansi.EraseLineRight
	m.lend(tea.Exec(tui.Excursion(func() error {
		defer fmt.Fprint(m.terminal.device, endLine)
		return command.Run()
	}), func(err error) tea.Msg {
		return func() {
			if m.comeBack(); err != nil {
				m.note(err.Error())
			}
		}
	}))
	return nil
}

// copyReply tries the system's tool, and else asks the terminal, which does not say whether it obeys.
func (m *model) copyReply(string) error {
	text := screen.Clean(m.lastReply())
	if text == "" {
		return errors.New("there is no reply to copy yet")
	}
	m.Cmds = append(m.Cmds, func() tea.Msg {
		err := copyWithTool(m.Ctx, text)
		return func() {
			if err == nil {
				m.note("Copied the last reply.")
				return
			}
			m.Cmds = append(m.Cmds, tea.SetClipboard(text))
			m.note("Sent the last reply to the terminal's clipboard (OSC 52).")
		}
	})
	return nil
}

func copyWithTool(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	has, here := func(name string) bool { return os.Getenv(name) != "" }, os.Getenv("SSH_CONNECTION") == ""
	err := errors.ErrUnsupported
	for _, tool := range []struct {
		fits    bool
		command []string
	}{
		{here && runtime.GOOS == "darwin", []string{"pbcopy"}},
		{here && has("WAYLAND_DISPLAY"), []string{"wl-copy"}},
		{has("DISPLAY"), []string{"xclip", "-selection", "clipboard"}},
		{has("DISPLAY"), []string{"xsel", "--clipboard", "--input"}},
		{has("TMUX"), []string{"tmux", "load-buffer", "-w", "-"}}, // By default tmux drops a program's own OSC 52.
	} {
		if tool.fits && err != nil {
			command := exec.CommandContext(ctx, tool.command[0], tool.command[1:]...)
			command.Stdin = strings.NewReader(text)
			err = command.Run()
		}
	}
	return err
}
