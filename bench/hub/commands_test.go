package hub_test

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

func TestARelayedRequestIsSettledOnceAndRemembered(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	hubURL, daemon := hub.Deckd().URL, worker.Deckd()
	worker.Join(hub, "rack", deck.RelayTerms{URL: hubURL})
	session := payload.NewSession(worker.Work, worker.ClaudeDir)
	worker.Hook(session.Prompt("deploy"))
	hook := worker.StartHook(session.Shell("make deploy").Ask())
	request, named := ops.RequestRef{ID: hub.AwaitRequest().ID}, ops.SessionRef{ID: session.ID}
	for _, wider := range []deck.Answer{{Decision: deck.Allow, Always: true}, {Decision: deck.Allow, Command: "true"}} {
		_, err := lab.Try(hub, ops.AnswerRequest, ops.RequestAnswer{RequestRef: request, Answer: wider})
		wantCode(t, err, deck.Forbidden, "needs scope act")
	}
	hub.Deckctl("approve", request.ID)
	wantSettled := func() {
		t.Helper()
		_, err := lab.Try(hub, ops.AnswerRequest, ops.RequestAnswer{RequestRef: request, Answer: deck.Answer{Decision: deck.Deny}})
		wantCode(t, err, deck.Conflict, "answered allow first")
	}
	wantSettled()
	worker.Wait(hook)
	if stopped := lab.Call(hub, ops.StopSession, named); stopped.Machine != "rack" || slices.Contains(stopped.Can, deck.CanSend) {
		t.Errorf("a stop gives %+v", stopped)
	}
	for l, want := range map[*lab.Lab]string{hub: "on rack: allow", worker: "owner via "} {
		if audit := l.Deckctl("audit", "--json"); !strings.Contains(audit, want) || !strings.Contains(audit, "make deploy") {
			t.Errorf("the audit log lacks %q: %s", want, audit)
		}
	}

	worker.AwaitRelay()
	daemon.Kill()
	hub.AwaitSession(session.ID, "out of reach", func(s deck.SessionDetail) bool { return s.Unreachable && s.Machine == "rack" })
	wantSettled()
	if stored := lab.Call(hub, ops.GetRequest, request); stored.Session != session.ID || !strings.HasPrefix(stored.By, "owner via ") {
		t.Errorf("the hub remembers %+v", stored)
	}
	if prompts := hub.Events(session.ID, deck.KindPrompt); len(prompts) != 1 || prompts[0].Text != "deploy" {
		t.Errorf("the hub remembers %+v", prompts)
	}
}

func TestAChatAndATerminalRunThroughTheHub(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	claude := worker.Claude(lab.CurrentClaude)
	hubURL, daemon := hub.Deckd().URL, worker.Deckd()
	worker.Hook(payload.NewSession(worker.Work, worker.ClaudeDir).Start()) // A folder is offered once an agent has run in it.
	worker.Join(hub, "rack", deck.RelayTerms{URL: hubURL, Allow: deck.ScopeAct, Projects: []string{worker.Work}})
	ctx, there := t.Context(), client.OnMachine(t.Context(), "rack")
	token := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "phone", Scope: deck.ScopeAct}).Token
	phone := client.Remote(hubURL, token)

	started, err := client.Call(there, phone, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: "claude", Dir: worker.Work}})
	hub.Must(err)
	chat, named := hub.FollowChat(started.ID), ops.SessionRef{ID: started.ID}
	chat.Say(claude.Script(model.Say("From afar.")).Cue)
	if shown, _ := chat.AwaitReply("From afar."); started.Machine != "rack" || shown.Machine != "rack" {
		t.Errorf("the chat is on %q and %q", started.Machine, shown.Machine)
	}
	hub.Eventually(func() error { // The agent writes its transcript in its own time.
		document, err := client.Download(ctx, phone, ops.ExportMarkdown, named)
		hub.Must(err)
		defer document.Close()
		text, err := io.ReadAll(document)
		return lab.Unless(err == nil && bytes.Contains(text, []byte("From afar.")), "the export is %q (%v)", text, err)
	})

	image := append([]byte("\x89PNG\r\n\x1a\n"), bytes.Repeat([]byte("pixel"), 80_000)...)
	upload := lab.Call(hub, ops.StartUpload, ops.NewUpload{SessionRef: named, Name: "dot.png", Size: int64(len(image))})
	lab.Call(hub, ops.SendUpload, ops.UploadPart{Upload: upload.ID, Bytes: image})
	pass, err := client.Call(ctx, phone, ops.MediaTicket, ops.MediaRef{SessionRef: named, Path: upload.Path})
	hub.Must(err)
	reply, body := fetchPart(hub, hubURL+"/v1/chats/"+started.ID+"/media?"+url.Values{"path": {upload.Path}, "ticket": {pass.Ticket}}.Encode(), "", "bytes=3-")
	if reply.Get("Content-Type") != "image/png" || reply.Get("Content-Range") == "" || !bytes.Equal(body, image[3:]) {
		t.Errorf("the image comes as %v with %d bytes", reply, len(body))
	}

	shell, err := client.Call(there, phone, ops.StartSession, ops.NewSession{Agent: "shell", Dir: worker.Work})
	hub.Must(err)
	named = ops.SessionRef{ID: shell.ID}
	if got := lab.Call(hub, ops.GetSession, named); got.Machine != "rack" || got.Pane != (deck.Pane{}) {
		t.Errorf("the terminal's session is %+v", got)
	}
	typist, err := phone.Attach(ctx, ops.Attachment{SessionRef: named, Typing: true, Columns: 80, Rows: 24})
	hub.Must(err)
	watcher, err := hub.Client.Attach(ctx, ops.Attachment{SessionRef: named})
	hub.Must(err)
	_, err = typist.Output(ctx)
	hub.Must(err)
	hub.Must(typist.Type(ctx, []byte("echo $((6000+42))\r")))
	lab.Await(hub, "the sum", ops.PeekSession, ops.Peek{SessionRef: named}, func(s deck.Screen) bool { return strings.Contains(s.Text, "6042") })
	wantEnd := func(terminal *client.Terminal, why string) {
		t.Helper()
		for err = nil; err == nil; {
			_, err = terminal.Output(ctx)
		}
		if !strings.Contains(err.Error(), why) {
			t.Errorf("the terminal has ended with %v, want %s", err, why)
		}
	}
	hub.Deckctl("devices", "revoke", "phone")
	wantEnd(typist, "PolicyViolation")
	lab.Call(hub, ops.RemoveSession, ops.SessionRef{ID: started.ID})
	_, err = lab.Try(hub, ops.GetSession, ops.SessionRef{ID: started.ID})
	wantCode(t, err, deck.NotFound, "")
	daemon.Kill()
	wantEnd(watcher, "rack is out of reach")
}

func fetchPart(l *lab.Lab, url, token, part string) (http.Header, []byte) {
	l.T.Helper()
	request, err := http.NewRequestWithContext(l.T.Context(), http.MethodGet, url, nil)
	l.Must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Range", part)
	reply, err := http.DefaultClient.Do(request)
	l.Must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	l.Must(err)
	return reply.Header, body
}
