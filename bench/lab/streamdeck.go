package lab

// ElgatoVersion is the release of Elgato's command line that the plugin is validated with.
const ElgatoVersion = "1.9.0"

// Elgato runs that program.
func (l *Lab) Elgato(args ...string) Result {
	l.T.Helper()
	command := l.Command(l.installed("streamdeck", ElgatoVersion), args...)
	command.Env = append(command.Env, "PATH="+l.nodeFolder())
	return l.Wait(l.Start(command))
}
