package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"deckd/drivers/tmux"
)

// tmux is needed only for deckd's own terminals, so its lack is neither a fault nor a warning.
func (e *examination) tmux(ctx context.Context) {
	program, err := tmux.Find()
	if err != nil {
		e.ok("tmux_missing", "`deckctl new` is not available: "+err.Error())
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "-V")
	command.WaitDelay = time.Second
	output, _ := command.Output() // Without it the version is unknown, as for a build from source.
	var major, minor int
	switch _, err := fmt.Sscanf(strings.Replace(string(output), "next-", "", 1), "tmux %d.%d", &major, &minor); {
	case err != nil:
		e.ok("tmux", "tmux is installed, in a version that it does not name")
	case major < 3 || major == 3 && minor < 2:
		e.ok("tmux_outdated", fmt.Sprintf("tmux %d.%d is too old for `deckctl new` and for typing into its panes; install 3.2 or later", major, minor))
	default:
		e.ok("tmux", fmt.Sprintf("tmux %d.%d is installed", major, minor))
	}
}
