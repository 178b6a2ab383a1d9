package rules

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

type desk struct {
	*lab.Lab
	daemon  *lab.Daemon
	session *payload.Session
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	l := lab.New(t)
	l.Git("init")
	d := &desk{l, l.Deckd(), payload.NewSession(l.Work, l.ClaudeDir)}
	l.Hook(d.session.Prompt("Work"))
	l.AwaitState(d.session.ID, deck.Working)
	return d
}

// post is the hook without its patience, so that a slow machine changes nothing.
func (d *desk) post(body []byte) <-chan string {
	reply := make(chan string, 1)
	go func() {
		raw, _ := client.Call(d.T.Context(), d.Client, ops.Hook, ops.HookPayload{Agent: "claude", Payload: body})
		reply <- string(raw)
	}()
	return reply
}

// outcome returns the reply to a request, which gets the answer if it reaches the inbox.
func (d *desk) outcome(reply <-chan string, answer deck.Answer) (text string, asked bool) {
	d.T.Helper()
	d.Eventually(func() error {
		for _, open := range lab.Call(d.Lab, ops.ListRequests, ops.None{}) {
			asked = true
			lab.Call(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: open.ID}, Answer: answer})
		}
		return lab.Unless(len(reply) > 0, "the hook has no reply")
	})
	return <-reply, asked
}

var (
	allow = deck.Answer{Decision: deck.Allow}
	deny  = deck.Answer{Decision: deck.Deny}
)

func (d *desk) wantAsked(want bool, call payload.Call) {
	d.T.Helper()
	if text, asked := d.outcome(d.post(call.Ask()), deny); asked != want || strings.Contains(text, `"allow"`) == want {
		d.T.Errorf("%s: asked %v, and replied %s", call.Ask(), asked, text)
	}
}

func (d *desk) in(dir string) *payload.Session { return payload.NewSession(d.Path(dir), d.ClaudeDir) }

func TestAProjectIsARealFolderWithItsWorktrees(t *testing.T) {
	d := newDesk(t)
	d.Write("sub/a", "")
	d.Git("-c", "user.name=Lab", "-c", "user.email=lab@example.test", "commit", "--allow-empty", "-m", "Begin")
	d.Git("worktree", "add", "../tree")
	d.Git("init", "nested")
	d.Git("init", "../other/app")
	d.Write("../app2/a", "")
	d.Write("../forged/.git", d.Read("../tree/.git"))
	d.Write("../forged2/.git/HEAD", "")
	d.Write("../forged2/.git/commondir", d.Path(".git"))
	d.Write("../forged2/.git/gitdir", d.Path("../forged2/.git"))
	for link, target := range map[string]string{"../link": d.Work, "out": "../app2", "docs/out": "../../app2", "docs/dangling": "../../app2/new", "docs/src": "../sub", "docs/loop": "loop", "alias": "sub/a"} {
		d.Must(os.MkdirAll(filepath.Dir(d.Path(link)), 0o700))
		d.Must(os.Symlink(target, d.Path(link)))
	}
	resolved, err := filepath.EvalSymlinks(d.Work)
	d.Must(err)
	if rule := add(d.Lab, "allow", "make *", "--project", "../link/sub"); rule.Project != resolved {
		t.Errorf("the project is %s", rule.Project)
	}
	add(d.Lab, "allow", "cd *")
	add(d.Lab, "allow", "edit:docs/**")
	for dir, asked := range map[string]bool{
		".": false, "sub": false, "../link": false, "../tree": false,
		"..": true, "nested": true, "out": true, "../app2": true, "../other/app": true, "../forged": true, "../forged2": true,
	} {
		d.wantAsked(asked, d.in(dir).Shell("make"))
	}
	for line, asked := range map[string]bool{"cd sub && make": false, "cd " + d.Work + "; make": false, "cd out && make": true, "cd .. && make": true, "cd nested; make": true, "cd gone; make": true} {
		d.wantAsked(asked, d.session.Shell(line))
	}
	write := func(file string) payload.Call {
		return d.session.Tool("Write", payload.Fields{"file_path": d.Work + "/" + file, "content": "a"})
	}
	for file, asked := range map[string]bool{
		"docs/new/a.md": false, "../docs/a": true, "docs/../a": true, "docs/out/a": true, "docs/dangling": true, "docs/src/a": true, "docs/loop": true, "docs/.git/x": true, "docs/.bashrc": true, "sub/docs/a": true,
	} {
		d.wantAsked(asked, write(file))
	}
	d.wantAsked(true, d.session.Tool("Bash", payload.Fields{"command": "make", "dangerouslyDisableSandbox": true}))
	d.wantAsked(true, d.session.Tool("ExitPlanMode", payload.Fields{"plan": "make", "command": "make"}))

	locked := add(d.Lab, "deny", "edit:sub/a", "--project", ".")
	outsider := d.in("../app2").Tool("Write", payload.Fields{"file_path": d.Path("sub/a")})
	for _, call := range []payload.Call{write("alias"), write("docs/src/a"), write("docs/src/../sub/a"), write("gone/../alias"), outsider, d.session.Shell("rm sub/*")} {
		if text := <-d.post(call.Pre()); !strings.Contains(text, locked.ID) {
			t.Errorf("%s got %s", call.Pre(), text)
		}
	}
	if text := <-d.post(d.in("../app2").Tool("Write", payload.Fields{"file_path": "sub/a"}).Pre()); text != "{}" {
		t.Errorf("a deny reached another project: %s", text)
	}
}

func TestOverTCPNobodyClaimsAProjectOrNamesANewFolder(t *testing.T) {
	d := newDesk(t)
	add(d.Lab, "allow", "make")
	add(d.Lab, "allow", "ls", "--everywhere")
	token := lab.Call(d.Lab, ops.CreateToken, ops.NewToken{Name: "far", Scope: deck.ScopeAdmin}).Token
	post := func(path string, body []byte) <-chan string {
		reply := make(chan string, 1)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.daemon.URL+path, bytes.NewReader(body))
		d.Must(err)
		request.Header.Set("Authorization", "Bearer "+token)
		request.Close = true
		go func() {
			if response, err := http.DefaultClient.Do(request); err == nil {
				defer response.Body.Close()
				text, _ := io.ReadAll(response.Body)
				reply <- string(text)
			}
		}()
		return reply
	}
	for line, want := range map[string]bool{"make": true, "ls": false} {
		if _, asked := d.outcome(post("/v1/hooks/claude", d.session.Shell(line).Ask()), deny); asked != want {
			t.Errorf("%s: asked %v", line, asked)
		}
	}
	if text := <-post("/v1/rules/test", []byte(`{"call":"make","folder":"`+d.Dir+`"}`)); !strings.Contains(text, "where an agent has run") {
		t.Errorf("an unknown folder gave %s", text)
	}
}

func TestADenyWinsOutlivesARestartAndNeverStrandsTheAgent(t *testing.T) {
	d := newDesk(t)
	call := d.session.Shell("make deploy")
	d.outcome(d.post(call.Ask()), deck.Answer{Decision: deck.Allow, Always: true})
	add(d.Lab, "allow", "make **")
	rule := add(d.Lab, "deny", "make deploy")
	if again := add(d.Lab, "deny", " make deploy"); again != rule || !rule.Everywhere {
		t.Errorf("the rule %+v was added again as %+v", rule, again)
	}
	d.Must(d.daemon.Stop())
	if text := d.Hook(call.Pre()); text != "" {
		t.Errorf("with deckd down, the hook said %s", text)
	}
	daemon := d.Deckd()
	for _, text := range []string{<-d.post(d.session.Shell("make deploy").Pre()), <-d.post(call.Ask())} {
		if !strings.Contains(text, `"deny"`) || !strings.Contains(text, rule.ID) || strings.Contains(text, "interrupt") || strings.Contains(text, "continue") {
			t.Errorf("the hook said %s", text)
		}
	}
	daemon.Signal(syscall.SIGSTOP)
	text := d.Hook(d.session.Shell("make deploy").Pre())
	if daemon.Signal(syscall.SIGCONT); text != "" {
		t.Errorf("with deckd frozen, the hook said %s", text)
	}
	d.Deckctl("rules", "rm", rule.ID[:6])
	d.wantAsked(false, call)
}

func TestTheCommandsExplainThemselves(t *testing.T) {
	d := newDesk(t)
	if text := d.Deckctl("rules", "ls", "--json"); strings.TrimSpace(text) != "[]" {
		t.Errorf("a new deckd has the rules %s", text)
	}
	allowing, denying := add(d.Lab, "allow", "go test *"), add(d.Lab, "deny", "git push")
	for call, parts := range map[string][]string{
		"go test ./...":       {"allow: ", allowing.ID},
		"go test -exec x":     {"ask: ", "no rule allows `go test -exec x`"},
		"go test && git push": {"deny: ", denying.ID, "claude: deckd's hooks are not installed", "codex: deckd's hooks are not installed", "opencode: deckd's plugin is not installed"},
		"fetch:go.dev":        {"ask: ", "codex: its web tool"},
	} {
		if text := d.Deckctl("rules", "test", call); slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			t.Errorf("%s gives\n%s\nwant %q", call, text, parts)
		}
	}
	for why, args := range map[string][]string{
		"single quotes": {"allow", "go", "test"}, `"allow" or "deny"`: {"ask", "go"}, "not both": {"allow", "go", "--everywhere", "--project", "."}, "wrapper": {"allow", "sudo **"},
	} {
		if result := d.Run("deckctl", append([]string{"rules", "add"}, args...)...); result.Code != 2 || !strings.Contains(result.Stderr, why) {
			t.Errorf("add %q: %s", args, result)
		}
	}
	d.WantRefused("no folder", "rules", "add", "allow", "go", "--project", "gone")
	d.WantRefused("no rule has", "rules", "rm", "none")
}

func TestSuggestionsAreNarrowAndSpareWhatWasDenied(t *testing.T) {
	d := newDesk(t)
	add(d.Lab, "allow", "ls")
	const odd = `grep "it's a! \$(touch pasted)" x`
	for _, line := range slices.Concat(
		slices.Repeat([]string{"make lint", "make deploy", "make clean", "rm -rf build", "echo a > b", "ls", odd, "go vet ./a"}, 3),
		[]string{"go test ./a", "go test ./b", "go test ./...", "rm a.o", "rm b.o", "rm c.o", "go vet ./b", "make twice", "make twice"},
	) {
		d.outcome(d.post(d.session.Shell(line).Ask()), allow)
	}
	for _, line := range []string{"X=1 make deploy", "go vet ./c"} {
		d.outcome(d.post(d.session.Shell(line).Ask()), deny)
	}
	// At the terminal, only what follows tells of the answer.
	atTerminal := func(call payload.Call, follows []byte) {
		d.outcome(d.post(call.Ask()), deck.Answer{Decision: deck.Release})
		<-d.post(follows)
	}
	for _, file := range []string{"a", "b", "c"} {
		call := d.session.Tool("Write", payload.Fields{"file_path": d.Path("docs/" + file + ".md"), "content": "a"})
		atTerminal(call, call.Post(""))
	}
	atTerminal(d.session.Shell("make clean"), d.session.Event("Interrupt", payload.Fields{"reason": "permission_denied"}))

	pasted := d.Command("/bin/sh", "-ec", `deckctl() { "$0" "$@"; }`+"\n"+d.Deckctl("rules", "suggest"), d.Command("deckctl").Path)
	if result := d.Wait(d.Start(pasted)); result.Code != 0 {
		t.Fatal(result)
	}
	var patterns []string
	for _, rule := range lab.Call(d.Lab, ops.ListRules, ops.None{}) {
		patterns = append(patterns, rule.Pattern)
	}
	slices.Sort(patterns)
	if want := []string{"edit:docs/*.md", "go test *", "go vet ./a", `grep 'it'"'"'s a! $(touch pasted)' x`, "ls", "make lint"}; !slices.Equal(patterns, want) {
		t.Errorf("the rules are %q, want %q", patterns, want)
	}
	d.WantNoFile("pasted")
	d.wantAsked(false, d.session.Shell(odd))
	if left := lab.Call(d.Lab, ops.SuggestRules, ops.None{}); len(left) > 0 {
		t.Errorf("%+v are still suggested", left)
	}
}
