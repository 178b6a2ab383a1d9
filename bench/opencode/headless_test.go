package opencode

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/agent/opencode"
)

func TestRun(t *testing.T) {
	d := newDesk(t)
	const private = "a-value-from-the-environment"
	d.Setenv("PRIVATE", private)

	d.part("the socket gets no key, header or environment, and cannot have anything else done", func() {
		listener, err := net.Listen("unix", opencode.Socket(d.Paths))
		d.Must(err)
		defer listener.Close()
		greeted := make(model.Gate)
		heard := make(chan string, 1)
		go func() {
			var all strings.Builder
			defer func() { heard <- all.String() }()
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer conn.Close()
			fmt.Fprint(conn, "not JSON\nnull\n"+`{"op":"hello"}`+"\n")
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				var record struct{ Type, Session string }
				_ = json.Unmarshal(lines.Bytes(), &record)
				if record.Type == "start" {
					fmt.Fprintf(conn, `{"op":"get","id":"other","session":%q,"url":"/config/providers"}`+"\n", record.Session)
				} else if record.Type == "result" && !strings.Contains(all.String(), `"result"`) {
					close(greeted)
				}
				all.WriteString(lines.Text())
			}
		}()
		d.Run(d.opencode.Program, "run", d.opencode.Script(model.Together{greeted, model.Fail(http.StatusUnauthorized)}).Cue)
		said := <-heard + d.Read(d.Paths.Spool()+"/events")
		if !strings.Contains(said, `"command":"other","status":500`) || !strings.Contains(said, "Bearer [provider key]") {
			t.Errorf("the plugin said %s", said)
		}
		for _, secret := range []string{lab.DummyKey, private, "rejected-authorization", d.opencode.ModelURL} {
			if strings.Contains(strings.ToLower(said), secret) {
				t.Errorf("the plugin passed on %q", secret)
			}
		}
	})

	d.part("a run that deckd missed is an ended session with its error", func() {
		d.Deckd()
		all := lab.Await(d.Lab, "an ended session", ops.ListSessions, ops.SessionFilter{All: true}, func(all []deck.Session) bool {
			return len(all) == 1 && all[0].State == deck.Ended
		})
		d.wantCounts(all[0].ID, map[deck.Kind]int{deck.KindPrompt: 1, deck.KindError: 1})

		// It is continued by a run that takes no messages, prints only its own, and exits by itself.
		thinking := make(model.Gate)
		run := d.Start(d.Command(d.opencode.Program, "run", "--continue", d.opencode.Script(model.Together{thinking, model.Say("Ran.")}).Cue))
		if live := d.awaitLinked(1)[0]; live.ID != all[0].ID {
			t.Errorf("the continued session is %+v", live)
		}
		d.WantRefused("out of deckd's reach", "send", all[0].ID, "More")
		close(thinking)
		if result := d.Wait(run); result.Code != 0 || result.Stdout != "Ran.\n" || strings.Count(strings.TrimSpace(result.Stderr), "\n") > 2 {
			t.Errorf("the run gives %s", result)
		}
		d.AwaitState(all[0].ID, deck.Ended)
		d.wantCounts(all[0].ID, map[deck.Kind]int{deck.KindPrompt: 2, deck.KindReply: 1})
	})
}

func TestAServerHasOneRowForEachSessionOfEachFolder(t *testing.T) {
	d := newDesk(t)
	d.Deckd()
	server := d.Start(d.Command(d.opencode.Program, "serve", "--port", "0"))
	var address string
	d.Eventually(func() error {
		address = regexp.MustCompile(`http://\S+\n`).FindString(server.Stdout())
		return lab.Unless(address != "", "opencode does not serve")
	})
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // The server may close an idle connection just as it is used.
	post := func(route, folder string, body any) (created struct{ ID string }) {
		content, err := json.Marshal(body)
		d.Must(err)
		response, err := client.Post(strings.TrimSpace(address)+route+"?directory="+url.QueryEscape(folder), "application/json", bytes.NewReader(content))
		d.Must(err)
		defer response.Body.Close()
		if content, err = io.ReadAll(response.Body); err != nil || response.StatusCode >= 300 {
			t.Fatalf("%s gives %s %s, %v", route, response.Status, content, err)
		}
		_ = json.Unmarshal(content, &created)
		return created
	}
	prompt := func(id, folder string, steps ...model.Action) {
		post("/session/"+id+"/prompt_async", folder, map[string]any{"parts": []any{map[string]string{"type": "text", "text": d.opencode.Script(steps...).Cue}}})
	}

	other := d.Dir + "/other"
	d.Write(other+"/file", "")
	var ids []string
	for _, folder := range []string{d.Work, other} {
		id := post("/session", folder, struct{}{}).ID
		prompt(id, folder, model.Shell("touch here"), model.Say("Served."))
		d.Deckctl("approve", d.AwaitRequest().ID)
		if served := d.AwaitDone(id, "Served."); served.Cwd != folder || !d.Exists(folder+"/here") {
			t.Errorf("the session in %s is %+v", folder, served)
		}
		ids = append(ids, id)
	}

	// A fork's copied messages are no news, and a folder that is loaded again keeps its sessions.
	fork := post("/session/"+ids[0]+"/fork", d.Work, struct{}{}).ID
	prompt(fork, d.Work, model.Say("Forked."))
	d.AwaitDone(fork, "Forked.")
	d.wantCounts(fork, map[deck.Kind]int{deck.KindPrompt: 1, deck.KindToolEnd: 0})
	prompt(ids[0], d.Work, model.Shell("touch never"))
	cut := d.AwaitRequest()
	post("/instance/dispose", d.Work, struct{}{})
	d.AwaitState(ids[0], deck.Idle)
	d.WantRefused("settled", "approve", cut.ID)
	d.Deckctl("send", ids[0], d.opencode.Script(model.Say("Reloaded.")).Cue)
	d.AwaitDone(ids[0], "Reloaded.")
	d.wantCounts(ids[0], map[deck.Kind]int{deck.KindPrompt: 3, deck.KindReply: 2})
	d.awaitLinked(3)

	server.Kill()
	d.awaitLinked(0)
}

func TestAnEditorsSessionIsOneRow(t *testing.T) {
	d := newDesk(t)
	d.Deckd()
	command := d.Command(d.opencode.Program, "acp")
	input, err := command.StdinPipe()
	d.Must(err)
	editor := d.Start(command)
	await := func(pattern string) (match []string) {
		d.Eventually(func() error {
			match = regexp.MustCompile(pattern).FindStringSubmatch(editor.Stdout())
			return lab.Unless(match != nil, "the editor got no %s in %s", pattern, editor.Stdout())
		})
		return match
	}
	fmt.Fprintf(input, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}
{"jsonrpc":"2.0","id":2,"method":"session/new","params":{"cwd":%q,"mcpServers":[]}}
`, d.Work)
	id := await(`"sessionId":"(\w+)"`)[1]
	fmt.Fprintf(input, `{"jsonrpc":"2.0","id":3,"method":"session/prompt","params":{"sessionId":%q,"prompt":[{"type":"text","text":%q}]}}`+"\n",
		id, d.opencode.Script(model.Shell("touch made"), model.Say("In the editor.")).Cue)
	d.Deckctl("approve", d.AwaitRequest().ID)
	await(`end_turn`)
	d.AwaitDone(id, "In the editor.")
	d.awaitLinked(1)
	d.wantCounts(id, map[deck.Kind]int{deck.KindPrompt: 1, deck.KindRequest: 1, deck.KindReply: 1})

	d.Must(input.Close())
	if result := d.Wait(editor); result.Code != 0 {
		t.Errorf("with its input closed, opencode gives %s", result)
	}
	d.AwaitState(id, deck.Ended)
}
