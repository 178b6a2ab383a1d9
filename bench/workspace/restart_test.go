package workspace

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/program"
	"deckd/drivers/safefile"
)

// restart waits for the deckd that follows an action, which must have the same process and address.
func restart(l *lab.Lab, action func()) (after deck.Status) {
	l.T.Helper()
	before := lab.Call(l, ops.Status, ops.None{})
	action()
	l.Eventually(func() (err error) {
		after, err = lab.Try(l, ops.Status, ops.None{})
		return lab.Unless(err == nil && !after.StartedAt.Equal(before.StartedAt), "deckd has not restarted: %v", err)
	})
	if after.PID != before.PID || after.URL != before.URL {
		l.T.Errorf("deckd was %+v, and is %+v", before, after)
	}
	return after
}

func TestARestartTakesTheNewProgramUnlessItWouldNotStart(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"by hand", "as a service's copy"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			built, installed := l.Read(filepath.Join(l.Bin, "deckd")), filepath.Join(l.Dir, "bin", "deckd")
			install := func(content string) { l.Must(safefile.Write(installed, []byte(content), 0o755)) }
			install(built)
			running := installed
			if service := program.In(l.Paths.Data, "deckd"); how != "by hand" {
				running = service.Copy
				l.Must(service.RefreshFrom(installed))
			}
			l.Eventually(func() error { // A fork by another test may still hold the new file open for writing.
				process, err := lab.Start(l.Command(running, "--local"))
				if err == nil {
					t.Cleanup(process.Kill)
				}
				return err
			})
			l.Eventually(func() error { _, err := lab.Try(l, ops.Status, ops.None{}); return err })
			refused := func(why string) {
				t.Helper()
				l.Eventually(func() error {
					_, err := lab.Try(l, ops.Restart, ops.RestartOptions{Force: true})
					return lab.Unless(deck.CodeOf(err) == deck.Invalid && strings.Contains(err.Error(), why), "the restart gave %v, want %q", err, why)
				})
			}
			for content, why := range map[string]string{"torn": "exec format", "#!/bin/sh\n": "is not deckd", "#!/bin/sh\necho 'panic: oh'; exit 2": "panic: oh"} {
				install(content)
				refused(why)
			}
			install(built + "new")
			l.Write(l.Paths.ConfigFile(), "retension = '1d'")
			refused(`unknown setting "retension"`)

			l.Write(l.Paths.ConfigFile(), "machine = 'renamed'")
			after := restart(l, func() { lab.Call(l, ops.Restart, ops.RestartOptions{}) })
			if after.Machine != "renamed" || !after.Local || after.Outdated || after.Executable != running || l.Read(running) != built+"new" {
				t.Errorf("after the restart deckd is %+v", after)
			}
			if audit := l.Deckctl("audit"); strings.Count(audit, "restart") < 5 {
				t.Errorf("the audit log is\n%s", audit)
			}
		})
	}
}

func TestARestartRefusesAPortThatIsTaken(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	l.Must(err)
	defer taken.Close()
	l.Setenv("DECKD_LISTEN", "")
	l.Write(l.Paths.ConfigFile(), "listen = '127.0.0.1:0'")
	l.Deckd()
	l.Must(os.WriteFile(l.Paths.ConfigFile(), []byte("listen = '"+taken.Addr().String()+"'"), 0o600))
	if _, err := lab.Try(l, ops.Restart, ops.RestartOptions{}); deck.CodeOf(err) != deck.Invalid || !strings.Contains(err.Error(), "in use") {
		t.Errorf("the restart gave %v", err)
	}
}
