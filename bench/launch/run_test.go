package launch_test

import (
	"os"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

// standIn puts a gemini on the PATH that notes its arguments and then runs a command.
func standIn(l *lab.Lab, then string) {
	l.WriteProgram("bin/gemini", "#!/bin/sh\nprintf '%s|' \"$@\" > args.tmp; mv args.tmp args\n"+then+"\n")
	l.Setenv("PATH", l.Path("bin")+":"+l.Getenv("PATH"))
	l.Write(l.Paths.ConfigFile(), "[gemini]\nargs = \"--from 'the file' ~/x\"\n")
}

func wantArgs(l *lab.Lab, want string) {
	l.T.Helper()
	if l.AwaitFile("args"); l.Read("args") != want {
		l.T.Errorf("the arguments are %q, want %q", l.Read("args"), want)
	}
	l.Must(os.Remove(l.Path("args")))
}

func TestRunNeedsNoDaemonAndPassesOnStatusAndSignals(t *testing.T) {
	l := newLab(t)
	standIn(l, `[ "$1" = wait ] && exec sleep 300; exit 7`)
	if result := l.Run("deckctl", "run", "gemini", "--", "a b"); result.Code != 7 {
		t.Error(result)
	}
	wantArgs(l, "--from|the file|"+l.Dir+"/x|a b|")
	l.Setenv("DECKD_GEMINI_ARGS", `--env "it's"`)
	l.Run("deckctl", "run", "gemini", "-c", "gemini $((6*7))", "--", "$(touch no)")
	wantArgs(l, "42|--env|it's|$(touch no)|")
	waiting := l.Start(l.Command("deckctl", "run", "gemini", "--no-env-args", "--", "wait"))
	wantArgs(l, "wait|")
	if waiting.Signal(syscall.SIGTERM); l.Wait(waiting).Code != -1 {
		t.Error("the signal did not end it")
	}
	l.WantRefused("codex is not on the PATH", "run", "codex")
	for _, bad := range []string{`"open`, "$(touch no)"} {
		l.Setenv("DECKD_GEMINI_ARGS", bad)
		l.WantRefused("DECKD_GEMINI_ARGS is no list", "run", "gemini")
	}
	l.WantNoFile("no")
}

func TestNewAndResumeTakeTheSameDefaults(t *testing.T) {
	l := newLab(t)
	standIn(l, "read wait")
	l.Deckd()
	l.WantRefused("deckctl setup", "new", "--agent", "gemini")
	l.Deckctl("setup", "--yes", "--no-service")
	id := lab.JSON[deck.SessionDetail](l, "new", "--agent", "gemini", "--json", "--", "typed").ID
	wantArgs(l, "--from|the file|"+l.Dir+"/x|typed|")
	l.Deckctl("kill", id)
	l.Setenv("DECKD_GEMINI_ARGS", "--env")
	l.Deckctl("resume", id)
	wantArgs(l, "--env|")
	l.Deckctl("new", "--agent", "gemini", "--no-env-args")
	wantArgs(l, "|")
}
