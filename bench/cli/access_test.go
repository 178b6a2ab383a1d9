package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestTokens(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	result := l.Run("deckctl", "token", "create", "script", "--scope", "act")
	if result.Code != 0 || result.Stderr != "" || len(strings.Fields(result.Stdout)) != 1 {
		t.Fatalf("got %s", result)
	}
	remote := client.Remote(daemon.URL, strings.TrimSpace(result.Stdout))
	defer remote.Close()
	if me, err := client.Call(t.Context(), remote, ops.Me, ops.None{}); err != nil || me.Scope != deck.ScopeAct {
		t.Fatalf("got %+v, %v", me, err)
	}
	contains(t, l.Deckctl("devices"), "script", "token", "act")
	l.Deckctl("devices", "revoke", "script")
	if _, err := client.Call(t.Context(), remote, ops.Me, ops.None{}); deck.CodeOf(err) != deck.Unauthorized {
		t.Errorf("a revoked token gets %v", err)
	}
	if made := lab.JSON[deck.Credential](l, "token", "create", "bar", "--json"); made.ID == "" || made.Scope != deck.ScopeView {
		t.Errorf("got %+v", made)
	}
	inTerminal(l, "token=$(deckctl token create root --scope admin)").AwaitScreen("equals a shell")
}

func TestWebOpensABrowserWithoutWaitingForIt(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	opened := l.Path("opened")
	// The browser lives until the home is removed.
	l.WriteProgram("browser", "#!/bin/sh\necho \"$1\" >>"+opened+"\nwhile [ -e "+opened+" ]; do sleep 0.1; done\n")
	l.Setenv("BROWSER", l.Path("browser"))
	printed, link := l.Deckctl("web", "--print", "--scope", "view"), l.Deckctl("web")
	l.Eventually(func() error {
		if got, _ := os.ReadFile(opened); string(got) != link {
			return fmt.Errorf("the browser got %q, want %q", got, link)
		}
		return nil
	})
	code, found := strings.CutPrefix(strings.TrimSpace(printed), daemon.URL+"/#login=")
	if browser := lab.Call(l, ops.RedeemLogin, ops.LoginCode{Code: code}); !found || browser.Scope != deck.ScopeView {
		t.Errorf("%s gave %+v", printed, browser)
	}
}
