package admit_test

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

func apply(l *lab.Lab, url, name string) deck.Application {
	application, err := client.Call(l.T.Context(), client.Remote(url, ""), ops.Apply, ops.NewApplication{Newcomer: ops.Newcomer{Name: name}})
	l.Must(err)
	return application
}

func scopeOf(l *lab.Lab, url, token string) deck.Scope {
	me, _ := client.Call(l.T.Context(), client.Remote(url, token), ops.Me, ops.None{})
	return me.Scope
}

func newToken(l *lab.Lab, name, scope string) string {
	return strings.TrimSpace(l.Deckctl("token", "create", name, "--scope", scope))
}

func setPassword(l *lab.Lab, input string) string {
	command := l.Command("deckctl", "password", "set", "--scope", "answer")
	command.Stdin = strings.NewReader(input)
	return l.Wait(l.Start(command)).String()
}

func redeemPassword(l *lab.Lab, url, password string) (deck.Credential, error) {
	return client.Call(l.T.Context(), client.Remote(url, ""), ops.RedeemPassword, ops.PasswordGuess{Password: password})
}

func TestTheHostSeesWhoAsksAndWhoAdmittedWhom(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	url := l.Deckd().URL
	laptop := apply(l, url, "Mac Firefox")
	for _, reply := range [][2]string{{"n", "nothing was admitted"}, {"y", "Admitted laptop from 127.0.0.1 with scope act"}} {
		terminal := l.Terminal(l.Command("deckctl").Path, "devices", "admit", laptop.Code, "--name", "laptop")
		terminal.AwaitScreen("[y/N]")
		wantIn(t, terminal.Screen(), "at 127.0.0.1", "Mac-Firefox", "equals a shell")
		terminal.Press(reply[0], "Enter")
		terminal.AwaitScreen(reply[1])
	}
	tablet := apply(l, url, "iPad")
	device, err := client.Call(t.Context(), client.Remote(url, laptop.Token), ops.AdmitDevice, ops.ApplicantTerms{ApplicantRef: ops.ApplicantRef{Code: tablet.Code}})
	l.Must(err)
	wantIn(t, strings.Join(strings.Fields(l.Deckctl("devices")), " "), device.Name+" browser act never 127.0.0.1 laptop")
	wantIn(t, l.Deckctl("devices", "scope", "laptop", "answer"), device.Name+", which laptop admitted, now has scope answer")
	wantIn(t, l.Deckctl("devices", "revoke", "laptop"), "Revoked browser "+device.Name)
	if scope := scopeOf(l, url, tablet.Token); scope != "" {
		t.Errorf("the tablet kept %s", scope)
	}
	wantIn(t, audited(l), "laptop|admitDevice|"+device.Name+"|scope act, from 127.0.0.1|ok",
		"owner|setDeviceScope|laptop|scope answer, also "+device.Name, "owner|revokeDevice|laptop|also "+device.Name)
}

func TestARotationEndsWhatTheOldTokenLetInAndNoTokenIsAudited(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	url := l.Deckd().URL
	leaked, thief := newToken(l, "lamp", "view"), apply(l, url, "thief")
	_, err := client.Call(t.Context(), client.Remote(url, leaked), ops.AdmitDevice, ops.ApplicantTerms{ApplicantRef: ops.ApplicantRef{Code: thief.Code}})
	l.Must(err)
	l.WantRefused("no device", "devices", "revoke", leaked)
	if l.Deckctl("token", "rotate", "lamp", "--keep-admitted"); scopeOf(l, url, thief.Token) != deck.ScopeView {
		t.Error("--keep-admitted kept nothing")
	}
	rotated := l.Run("deckctl", "token", "rotate", "lamp")
	wantIn(t, rotated.Stderr, "Revoked browser thief-", "which lamp admitted")
	if kept, fresh := scopeOf(l, url, thief.Token), scopeOf(l, url, strings.TrimSpace(rotated.Stdout)); kept != "" || fresh != deck.ScopeView {
		t.Errorf("got %q and %q", kept, fresh)
	}
	log := audited(l)
	if wantIn(t, log, "owner|revokeDevice|[a token]", "owner|rotateToken|lamp|also thief-"); strings.Contains(log, leaked) {
		t.Errorf("the token is in:\n%s", log)
	}
}

func TestAChangeOfAccessEndsWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	need.Program(t, "tmux")
	l := lab.New(t)
	ctx, url := t.Context(), l.Deckd().URL
	shell := lab.JSON[deck.Session](l, "new", "--agent", "shell", "--json")
	for _, change := range [][]string{{"devices", "revoke", "gone"}, {"token", "rotate", "rotated"}, {"devices", "scope", "narrowed", "view"}} {
		token := newToken(l, change[2], "admin")
		device := client.Remote(url, token)
		stream, err := device.Stream(ctx, ops.StreamOptions{})
		l.Must(err)
		defer stream.Close()
		lab.Await(l, "connected", ops.ListDevices, ops.None{}, func(all []deck.Device) bool { return all[len(all)-1].Connected })
		//nolint:bodyclose // The library owns the body.
		terminal, _, err := websocket.Dial(ctx, url+strings.Replace(ops.AttachSession.Path, "{id}", shell.ID, 1)+"?typing=true&columns=80&rows=24",
			&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
		l.Must(err)
		defer func() { _ = terminal.CloseNow() }()
		ticket, err := client.Call(ctx, device, ops.CreateTicket, ops.None{})
		l.Must(err)
		ended := make(chan error)
		go func() {
			ask := payload.NewSession(l.Work, l.ClaudeDir).Shell("make").Ask()
			_, err := client.Call(ctx, device, ops.Hook, ops.HookPayload{Agent: "claude", Payload: ask})
			ended <- err
		}()
		lab.Await(l, "held", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) > 0 })
		// The owner's pairing gives no news, so only the change ends this call with a refusal.
		quiet := ops.PairingRef{ID: lab.Call(l, ops.OpenPairing, deck.PairingTerms{Seconds: 3600}).ID}
		go func() {
			_, err := client.Call(ctx, device, ops.WatchPairing, ops.PairingWatch{PairingRef: quiet})
			ended <- err
		}()

		l.Deckctl(change...)
		var streamEnd, terminalEnd error
		for streamEnd == nil {
			_, streamEnd = stream.Next(ctx)
		}
		for terminalEnd == nil {
			_, _, terminalEnd = terminal.Read(ctx)
		}
		wantIn(t, streamEnd.Error(), "revoked")
		wantIn(t, terminalEnd.Error(), "revoked")
		if first, second := <-ended, <-ended; first == nil || second == nil {
			t.Errorf("%s: the long calls ended with %v and %v", change, first, second)
		}
		if _, err := client.Remote(url, "").Stream(ctx, ops.StreamOptions{Ticket: ticket.Ticket}); deck.CodeOf(err) != deck.Unauthorized {
			t.Errorf("%s: the ticket got %v", change, err)
		}
	}
}

func TestThePasswordComesFromAPromptOrAPipeAndIsNeverStored(t *testing.T) {
	t.Parallel()
	const password = " correct horse "
	l := lab.New(t)
	daemon := l.Deckd()
	if result := l.Run("deckctl", "password", "set", password); result.Code != 2 || strings.Contains(result.Stderr, "horse") {
		t.Errorf("as an argument: %s", result)
	}
	wantIn(t, setPassword(l, "short\n"), "exit 1", "at least 10")
	terminal := l.Terminal(l.Command("deckctl").Path, "password", "set")
	for _, step := range [][2]string{{"New password:", "one long guess"}, {"Once more:", "another guess"}} {
		terminal.AwaitScreen(step[0])
		terminal.Press(step[1], "Enter")
	}
	terminal.AwaitScreen("the two differ")
	wantIn(t, setPassword(l, "\ufeff"+password+"\r\n"), "exit 0", "scope answer")
	device, err := redeemPassword(l, daemon.URL, password)
	if err != nil || scopeOf(l, daemon.URL, device.Token) != deck.ScopeAnswer {
		t.Fatalf("got %+v, %v", device, err)
	}
	if _, err := redeemPassword(l, daemon.URL, "wrong horse"); deck.CodeOf(err) != deck.Unauthorized {
		t.Errorf("a wrong one got %v", err)
	}
	wantIn(t, l.Deckctl("password", "rm"), "no password")
	wantIn(t, audited(l), "owner|setPassword||scope answer|ok", "admitted by password|ok", "stranger (127.0.0.1)|redeemPassword", "owner|removePassword")
	l.Must(daemon.Stop())
	l.Must(filepath.WalkDir(l.Paths.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(l.Read(path), "horse") {
			t.Errorf("%s holds a password", path)
		}
		return err
	}))
}

func TestARestoreBringsBackNoOldAccess(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	daemon := l.Deckd()
	leaked, wide := newToken(l, "leaked", "act"), newToken(l, "wide", "admin")
	wantIn(t, setPassword(l, "an old password"), "exit 0")
	l.Deckctl("backup", "old.tar.gz")
	rotated := strings.TrimSpace(l.Deckctl("devices", "rotate", "leaked"))
	l.Deckctl("devices", "scope", "wide", "view")
	l.Deckctl("password", "rm")
	l.Must(daemon.Stop())
	l.Deckctl("backup", "--restore", "old.tar.gz")
	url := l.Deckd().URL
	if old, current, narrowed := scopeOf(l, url, leaked), scopeOf(l, url, rotated), scopeOf(l, url, wide); old != "" || current != deck.ScopeAct || narrowed != deck.ScopeView {
		t.Errorf("got %q, %q and %q", old, current, narrowed)
	}
	wantIn(t, l.Deckctl("password"), "no password")
}
