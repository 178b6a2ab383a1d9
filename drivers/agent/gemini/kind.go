// Package gemini follows Gemini CLI by its hooks and transcripts. Its hooks cannot approve, so its dialogs are read from the screen.
package gemini

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/drivers/agent"
	"deckd/drivers/process"
)

// Name is Gemini CLI's name in deckd.
const Name = "gemini"

// Kind registers Gemini CLI.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps, Syntax: grammar}

func open(host agent.Host) agent.Driver {
	turns := &turns{Placements: host.Placements(), Reporter: host.Sessions}
	return agent.Driver{
		Hooks: Hooks{}, Control: control{}, Screen: Screen{}, Archive: Archive{folder()}, Launcher: launcher{host.Paths},
		Services: map[string]func(context.Context) error{"transcripts": turns.Serve},
	}
}

const homeVariable, folderName = "GEMINI_CLI_HOME", ".gemini"

// home is where Gemini CLI makes its folder.
func home() string {
	user, _ := os.UserHomeDir() // Without a home, it is just not found.
	return cmp.Or(os.Getenv(homeVariable), user)
}

func folder() string { return filepath.Join(home(), folderName) }

// isProcess recognises Gemini CLI by its command line. The child in which it relaunches itself has options of Node's first.
func isProcess(pid int) bool {
	command := process.Command(pid)
	if len(command) > 0 && strings.HasPrefix(filepath.Base(command[0]), "node") {
		command = slices.DeleteFunc(command[1:], func(word string) bool { return strings.HasPrefix(word, "-") })
	}
	return len(command) > 0 && (strings.TrimSuffix(filepath.Base(command[0]), ".js") == Name || strings.Contains(command[0], "gemini-cli"))
}
