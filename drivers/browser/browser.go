// Package browser opens a link on this machine's desktop.
package browser

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"deckd/drivers/service/process"
)

// Present reports whether there is a browser to open.
func Present() bool { return len(opener()) > 0 }

// Open neither awaits its command nor gives it our streams, since a browser may live on in it.
func Open(link string) error {
	words := opener()
	if len(words) == 0 {
		return errors.New("there is no desktop with a browser")
	}
	command := exec.Command(words[0], append(words[1:], link)...)
	command.SysProcAttr = process.Detached()
	if err := command.Start(); err != nil {
		return err
	}
	go command.Wait() //nolint:errcheck // Only so that it leaves no zombie.
	return nil
}

// opener returns the command that opens a link, or nothing where there is no desktop.
func opener() []string {
	switch chosen := strings.Fields(os.Getenv("BROWSER")); {
	case len(chosen) > 0:
		return chosen
	case runtime.GOOS == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		return []string{"open"}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open"}
	}
	return nil
}
