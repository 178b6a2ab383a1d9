package release

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

// user has Claude Code, and neither Go nor Node.
type user struct {
	*lab.Lab
	claude *lab.Claude
	prefix string
}

func newUser(t *testing.T) *user {
	l := lab.New(t)
	u := &user{l, l.Claude(lab.CurrentClaude), filepath.Join(l.Dir, "my programs")}
	deckctl := filepath.Join(l.Bin, "deckctl")
	t.Cleanup(func() { l.Run(deckctl, "daemon", "stop") })
	l.Bin = filepath.Join(u.prefix, "bin")
	l.Setenv("PATH", strings.Join([]string{l.Bin, filepath.Dir(u.claude.Program), withoutToolchain(l)}, ":"))
	return u
}

// beAsked connects the agent, and has it ask to make a file.
func (u *user) beAsked() (*lab.Console, deck.Request) {
	u.Deckctl("setup", "--yes", "--no-service")
	u.Deckctl("daemon", "start")
	agent := u.claude.Open()
	agent.Prompt(model.Shell("touch made.txt"), model.Say("Made."))
	return agent, u.AwaitRequest()
}

func (u *user) approve(request deck.Request) {
	u.Deckctl("approve", request.ID)
	u.AwaitFile("made.txt")
	u.AwaitDone(request.Session, "Made.")
}

func TestAnArchiveIsInstalledUpgradedAndRemoved(t *testing.T) {
	t.Parallel()
	maker, u := lab.New(t), newUser(t)
	tree, dist := layOut(maker), maker.Path("dist")
	maker.Must(os.Mkdir(dist, 0o700))
	pack(maker, "tar.gz", tree, dist)
	pack(maker, "checksums", dist)
	name := filepath.Base(tree) + ".tar.gz"
	const settings = "{\r\n\t\"permissions\" : { \"defaultMode\":\"default\" }\r\n}"
	u.Write(u.claude.Settings(), settings)
	u.Write(filepath.Join(u.prefix, "bin", "mine"), "")

	run(u.Lab, "/bin/sh", filepath.Join(dist, "install.sh"), "--prefix", u.prefix, filepath.Join(dist, name))
	agent, request := u.beAsked()
	u.Deckctl("memory", "add", "Deploys need a ticket")
	old := lab.Call(u.Lab, ops.Status, ops.None{})
	if old.Executable != filepath.Join(u.Bin, "deckd") || old.Outdated {
		t.Errorf("the deckd that runs is %+v", old)
	}

	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	need.Program(t, "curl")
	script := filepath.Join(u.prefix, "lib/deckd/install.sh")
	if said := run(u.Lab, script, server.URL+"/"+name); !strings.Contains(said, "deckctl daemon restart") {
		t.Errorf("the upgrade said %q", said)
	}
	if status := lab.Call(u.Lab, ops.Status, ops.None{}); status.PID != old.PID || !status.Outdated {
		t.Errorf("after the upgrade deckd is %+v", status)
	}
	if status := lab.JSON[deck.Status](u.Lab, "daemon", "restart", "--json"); status.PID == old.PID || status.Outdated {
		t.Errorf("after the restart deckd is %+v", status)
	}
	if again := u.AwaitRequest(); again.ID != request.ID {
		t.Fatalf("the request %s came back as %s", request.ID, again.ID)
	}
	u.approve(request)
	if prompts, memories := u.Events(request.Session, deck.KindPrompt), u.Deckctl("memory", "ls"); len(prompts) != 1 || !strings.Contains(memories, "need a ticket") {
		t.Errorf("the store has the prompts %+v and the memories %q", prompts, memories)
	}

	if unasked := u.Run(script, "--uninstall"); unasked.Code != 1 || !u.Exists(script) || u.Read(u.claude.Settings()) == settings {
		t.Errorf("without consent, uninstalling gave %s", unasked)
	}
	run(u.Lab, script, "--uninstall", "--yes")
	if got := u.Read(u.claude.Settings()); got != settings {
		t.Errorf("the agent's settings are %q", got)
	}
	if left := contents(u.Lab, u.prefix); !slices.Equal(left, []string{"bin", "bin/mine"}) || !u.Exists(u.Paths.Database()) || u.Exists(u.Paths.Socket()) {
		t.Errorf("it left %q, or deckd running, or no store", left)
	}
	agent.Prompt(model.Say("Unharmed."))
	agent.AwaitScreen("Unharmed.")
}

func TestACloneIsInstalled(t *testing.T) {
	need.All(t)
	u := newUser(t)
	clone := filepath.Join(t.TempDir(), "deckd")
	// There is no network here, so the packages of npm and Go are the checkout's.
	const script = `git clone --quiet "$1" "$2" && cp -R "$1/api/web/node_modules" "$2/api/web" && cd "$2" && make install PREFIX="$3" && rm -rf "$2"`
	if output, err := exec.Command("/bin/sh", "-c", script, "sh", lab.Root(), clone, u.prefix).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, file := range []string{"man/man1/deckctl-approve.1", "bash-completion/completions/deckctl"} {
		u.Read(filepath.Join(u.prefix, "share", file))
	}
	_, request := u.beAsked()
	u.approve(request)
}
