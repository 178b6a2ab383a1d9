package lab

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"deckd/drivers/process"
)

// Tmux runs a command on the tmux server that this home's deckd has started, and returns its output.
func (h *Home) Tmux(args ...string) (string, error) {
	program, err := exec.LookPath("tmux")
	if err != nil {
		return "", err
	}
	output, err := h.Command(program, append([]string{"-N", "-u", "-S", h.Paths.TmuxSocket()}, args...)...).Output()
	return strings.TrimSpace(string(output)), err
}

// CrashTmux is kill -9 of that server, if it runs, and of all in it, as at a power cut.
func (h *Home) CrashTmux() {
	if _, err := os.Stat(h.Paths.TmuxSocket()); err != nil {
		return
	}
	output, _ := h.Tmux("display-message", "-p", "#{pid}")
	if server, _ := strconv.Atoi(output); server > 0 {
		for _, pid := range append([]int{server}, process.Descendants(server)...) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
