package hub_test

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestAWorkerChecksItsHubAndKeepsItsSettingIfRefused(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	hub.Setenv("DECKD_TLS_ADDRESS", "127.0.0.1") // Loopback stands for the LAN.
	hub.Setenv("DECKD_TLS_PORT", "0")
	plain := hub.Deckd().URL
	daemon := worker.Deckd()
	worker.Hook(payload.NewSession(worker.Work, worker.ClaudeDir).Prompt("work"))
	reach := lab.JSON[deck.Reach](hub, "expose", "lan", "--json")
	url, pin := "https://127.0.0.1"+reach.URL[strings.LastIndex(reach.URL, ":"):], reach.CA.Fingerprint
	token := worker.Join(hub, "rack", deck.RelayTerms{URL: url, Pin: pin}).Token
	viewer := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "viewer", Scope: deck.ScopeView}).Token
	revoked := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "old", Scope: deck.ScopeRelay}).Token
	hub.Deckctl("devices", "revoke", "old")

	for why, args := range map[string][]string{
		"does not match the pin":  {url, "--token", token, "--pin", strings.Repeat("ab", 32)},
		"give --pin":              {url, "--token", token},
		"send the token in clear": {"http://hub.invalid", "--token", token},
		"needs scope relay":       {plain, "--token", viewer},
		"the hub refuses":         {plain, "--token", revoked},
	} {
		worker.WantRefused(why, append([]string{"relay", "set"}, args...)...)
	}
	daemon.Kill()
	worker.Deckd()
	worker.AwaitRelay()
	if status := lab.Call(worker, ops.GetRelay, ops.None{}); status.URL != url || status.Pin != pin {
		t.Fatalf("the setting is now %+v", status)
	}
	awaitListed(hub, 1)
	worker.Deckctl("relay", "clear")
	awaitListed(hub, 0)
}
