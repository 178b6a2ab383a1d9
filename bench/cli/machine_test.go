package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"deckd/bench/lab"
)

// systemctl stands in for the user's manager: it records each call, and starts the unit with only the unit's variables.
const systemctl = `#!/bin/sh
echo "systemctl $*" >>"$HOME/calls"
[ -e "$HOME/no-bus" ] && { echo "Failed to connect to bus" >&2; exit 1; }
unit=$HOME/.config/systemd/user/deckd.service
setting() { sed -n "s/^$1=//p" "$unit"; }
case $2 in
enable) touch "$HOME/enabled" ;;
disable) rm "$HOME/enabled" ;;
is-enabled) [ -e "$HOME/enabled" ] ;;
start)
	errors=$(setting StandardError)
	eval "exec env -i HOME=\"\$HOME\"" $(setting Environment) $(cat "$(setting EnvironmentFile)") "$(setting ExecStart)" >/dev/null 2>>"${errors#append:}" &
	;;
esac
`

const loginctl = `#!/bin/sh
echo "loginctl $*" >>"$HOME/calls"
case $1 in
enable-linger) touch "$HOME/linger" ;;
disable-linger) rm "$HOME/linger" ;;
show-user) [ -e "$HOME/linger" ] && echo Linger=yes || echo Linger=no ;;
esac
`

// machine is a lab with its own copies of the programs, a claude that only tells its version,
// and stand-ins ahead of the real service managers.
type machine struct {
	*lab.Lab
	settings, unit string
}

func newMachine(t *testing.T) machine {
	l := lab.New(t)
	m := machine{l, filepath.Join(l.ClaudeDir, "settings.json"), filepath.Join(l.Dir, ".config/systemd/user/deckd.service")}
	built := l.Bin
	l.Bin = filepath.Join(l.Dir, "bin")
	l.Must(os.CopyFS(l.Bin, os.DirFS(built)))
	m.program("systemctl", systemctl)
	m.program("loginctl", loginctl)
	m.program("launchctl", "#!/bin/sh\nexit 1\n")
	m.claude("2.1.358")
	l.Setenv("PATH", l.Bin+":/usr/bin:/bin")
	t.Cleanup(func() { l.Run("deckctl", "daemon", "stop") })
	return m
}

func newSystemdMachine(t *testing.T) machine {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is Linux only")
	}
	return newMachine(t)
}

// program replaces the file as an installer does, since a running program cannot be written to.
func (m machine) program(name, content string) {
	path := filepath.Join(m.Bin, name)
	m.WriteProgram(path+".new", content)
	m.Must(os.Rename(path+".new", path))
}

func (m machine) upgrade(name string) { m.program(name, m.Read(filepath.Join(m.Bin, name))+"newer") }

func (m machine) claude(version string) {
	m.program("claude", "#!/bin/sh\necho '"+version+" (Claude Code)'\n")
}

func (m machine) copyOf(name string) string { return filepath.Join(m.Paths.Data, "libexec", name) }

func (m machine) hooks() int { return strings.Count(m.Read(m.settings), "claude --state") }

func (m machine) has(name string) bool { return m.Exists(filepath.Join(m.Dir, name)) }
