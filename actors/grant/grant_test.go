package grant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

const (
	issuer   = "https://deck.test"
	callback = "https://assistant.test/back?app=1"
	verifier = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk" // With its challenge, the example of RFC 7636.
)

// shelf is a store that keeps records as JSON, and no contents.
type shelf struct {
	Store
	records map[string][]byte
}

func (s shelf) Grant(_ context.Context, id string) (record Record, err error) {
	if s.records[id] != nil {
		err = json.Unmarshal(s.records[id], &record)
	}
	return record, err
}

func (s shelf) Grants(ctx context.Context) (all []Record, err error) {
	for id := range s.records {
		record, _ := s.Grant(ctx, id)
		all = append(all, record)
	}
	return all, nil
}

func (s shelf) PutGrant(_ context.Context, record Record, _ Contents) (err error) {
	s.records[record.ID], err = json.Marshal(record)
	return err
}

type fixture struct {
	*testing.T
	*Grants
	records map[string][]byte
	client  Registration
}

func with(t *testing.T, test func(f *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, records: map[string][]byte{}}
		f.Grants, f.client = New(shelf{records: f.records}), f.register("client_secret_post")
		test(f)
	})
}

func (f *fixture) want(code string, err error) {
	f.Helper()
	got := ""
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		got = refusal.Code
	} else if err != nil {
		got = string(deck.CodeOf(err))
	}
	if got != code {
		f.Fatalf("got %q (%v), want %q", got, err, code)
	}
}

func (f *fixture) register(method string) Registration {
	made, err := Register(fmt.Appendf(nil, `{"client_name":"Dot\u202e\u001b","redirect_uris":[%q],"token_endpoint_auth_method":%q}`, callback, method))
	f.want("", err)
	return made
}

// changed sets the parameters of a query.
func changed(params url.Values, query string) url.Values {
	other, _ := url.ParseQuery(query)
	maps.Copy(params, other)
	return params
}

func (f *fixture) ask(address, change string) (string, error) {
	return f.Ask(issuer, address, changed(url.Values{
		"client_id": {f.client.ID}, "redirect_uri": {callback}, "response_type": {"code"}, "state": {"a&b"}, "resource": {issuer + "/mcp"},
		"code_challenge": {"E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"}, "code_challenge_method": {"S256"},
	}, change))
}

// approved returns the parameters that redeem a new code.
func (f *fixture) approved() string {
	ticket, err := f.ask("192.0.2.1", "")
	f.want("", err)
	standing, _, _ := f.Standing(ticket)
	made, err := f.Approve(f.Context(), deck.Principal{}, strings.ToLower(standing.Code))
	f.want("", err)
	standing, _, _ = f.Standing(ticket)
	back, _ := url.Parse(standing.Return)
	if query := back.Query(); made.Name != "Dot" || query.Get("state") != "a&b" || query.Get("app") != "1" || query.Get("iss") != issuer {
		f.Fatalf("%q returns to %s", made.Name, back)
	}
	return "grant_type=authorization_code&code_verifier=" + verifier + "&code=" + back.Query().Get("code")
}

func (f *fixture) token(code string, changes ...string) Tokens {
	f.Helper()
	params := url.Values{"client_id": {f.client.ID}, "client_secret": {f.client.Secret}}
	for _, change := range changes {
		changed(params, change)
	}
	tokens, err := f.Token(f.Context(), issuer, params)
	f.want(code, err)
	return tokens
}

func (f *fixture) renew(code string, old Tokens) Tokens {
	f.Helper()
	return f.token(code, "grant_type=refresh_token&refresh_token="+old.Refresh)
}

func (f *fixture) use(code, token string) Record {
	f.Helper()
	record, err := f.Authenticate(f.Context(), issuer, token)
	f.want(code, err)
	return record
}

func TestUnsafeRedirectsAndRequestsAreRefused(t *testing.T) {
	with(t, func(f *fixture) {
		for _, redirect := range []string{
			"", "http://assistant.test/", "javascript:alert(1)", "https://a.test/#x", "https://claude.ai@a.test/", `https://a.test\.b.test/`,
			"https://\u0430.test/", "https://%D0%B0.test/", "https:///x", "http://localhost.a.test/", "https://" + strings.Repeat("a", maxSite+1),
		} {
			_, err := Register(fmt.Appendf(nil, `{"redirect_uris":[%q]}`, redirect))
			f.want("invalid_redirect_uri", err)
		}
		_, err := Register(fmt.Appendf(nil, `{"redirect_uris":["https://a.test/%s"]}`, strings.Repeat("a", maxClientID)))
		f.want("invalid_client_metadata", err)
		for change, code := range map[string]string{
			"client_id=e30": InvalidClient, "redirect_uri=https://assistant.test/back": "invalid_request", "response_type=token": "unsupported_response_type",
			"code_challenge_method=plain": "invalid_request", "code_challenge=": "invalid_request", "state=1&state=2": "invalid_request",
			"resource=https://other.test/mcp": "invalid_target", "state=" + strings.Repeat("s", maxState+1): "invalid_request",
			"resource=HTTPS://Deck.test/mcp/": "",
		} {
			_, err := f.ask("192.0.2.1", change)
			f.want(code, err)
		}
	})
}

func TestOnlyALoopbackRedirectMayChangeItsPort(t *testing.T) {
	desktop := client{Redirects: []string{"http://127.0.0.1:4000/back", "http://[::1]/back", "https://a.test/back"}}
	for named, want := range map[string]bool{
		"http://127.0.0.1:5111/back": true, "http://127.0.0.1/back": true, "http://[::1]:1/back": true, "https://a.test/back": true,
		"http://127.0.0.1:5111/other": false, "http://127.0.0.2:4000/back": false, "http://127.0.0.1:1@a.test/back": false,
		"https://a.test:444/back": false, "": false,
	} {
		if _, got := desktop.redirectFor(named); got != want {
			t.Errorf("%q: got %v", named, got)
		}
	}
	if got, ok := (client{Redirects: []string{callback}}).redirectFor(""); !ok || got != callback {
		t.Errorf("the only redirect URI is not the default: %q", got)
	}
}

func TestACodeWorksOnceAndOnlyForItsClient(t *testing.T) {
	with(t, func(f *fixture) {
		redeem := f.approved()
		_, err := f.ask("192.0.2.2", "") // It has no authorization code yet, which an empty one must not match.
		f.want("", err)
		for change, code := range map[string]string{
			"code=": "invalid_grant", "code_verifier=x": "invalid_grant", "redirect_uri=https://assistant.test/back": "invalid_grant",
			"client_id=" + f.register("none").ID: "invalid_grant", "client_secret=": InvalidClient,
			"resource=https://other.test/mcp": "invalid_target", "grant_type=password": "unsupported_grant_type",
		} {
			f.token(code, redeem, change)
		}
		tokens := f.token("", redeem)
		stored := string(f.records[f.use("", tokens.Access).ID])
		for _, secret := range append(strings.Split(tokens.Access, ".")[1:], strings.Split(tokens.Refresh, ".")[1:]...) {
			if strings.Contains(stored, secret) {
				f.Errorf("a secret is stored: %s", stored)
			}
		}
		f.use("unauthorized", tokens.Refresh)
		_, err = f.Authenticate(f.Context(), "https://other.test", tokens.Access)
		f.want("unauthorized", err)
		f.token("invalid_grant", redeem)
		f.use("unauthorized", tokens.Access)

		revoked := f.approved()
		clear(f.records)
		f.token("invalid_grant", revoked)

		late := f.approved()
		time.Sleep(requestLife)
		f.token("invalid_grant", late)
	})
}

func TestTokensRotateAndExpire(t *testing.T) {
	with(t, func(f *fixture) {
		first := f.token("", f.approved())
		second := f.renew("", first)
		f.renew("invalid_grant", first) // A race costs nothing, and nor does a guess.
		f.renew("invalid_grant", Tokens{Refresh: f.use("", first.Access).ID + ".x.y"})
		time.Sleep(accessLife)
		f.use("unauthorized", second.Access)
		third := f.renew("", second)
		f.use("", third.Access)
		f.renew("invalid_grant", first)
		f.use("unauthorized", third.Access)
		f.renew("invalid_grant", third)

		unused := f.token("", f.approved())
		time.Sleep(refreshLife)
		f.renew("invalid_grant", unused)
		if list, _ := f.List(f.Context()); len(list) != 2 || list[0].State != deck.GrantDisconnected || list[1].State != deck.GrantDisconnected {
			f.Errorf("got %+v", list)
		}
	})
}

func TestAFloodPushesOutOnlyItsOwnAndStoresNothing(t *testing.T) {
	with(t, func(f *fixture) {
		ticket, _ := f.ask("192.0.2.1", "")
		for i := range 3 * maxRequests {
			_, err := f.ask(fmt.Sprintf("2001:db8::%x", i), "")
			f.want("", err)
		}
		_, _, err := f.Standing(ticket)
		if f.want("", err); len(f.requests) != maxRequests || len(f.records) != 0 {
			f.Errorf("%d requests and %d records", len(f.requests), len(f.records))
		}
		time.Sleep(requestLife)
		_, _, err = f.Standing(ticket)
		f.want("invalid_request", err)
	})
}

func TestBriefingsAndRepliesAreBounded(t *testing.T) {
	with(t, func(f *fixture) {
		caller := f.use("", f.token("", f.approved()).Access)
		share := func(text string) error {
			_, err := f.Share(f.Context(), caller.ID, "", []byte(text))
			return err
		}
		reply := func(text string) error {
			_, err := f.Reply(f.Context(), caller, "", text)
			return err
		}
		f.want("too_large", share(strings.Repeat("a", deck.MaxBriefingBytes+1)))
		f.want("too_large", reply(strings.Repeat("a", deck.MaxReplyBytes+1)))
		f.want("invalid", share("a\x00b\x00"))
		f.want("invalid", share("caf\xe9"))
		f.want("invalid", share("\ufeff\r\n"))
		for range maxReplies {
			f.want("", reply("a"))
		}
		for range maxBriefings {
			f.want("", share("a"))
		}
		f.want("conflict", reply("a"))
		f.want("conflict", share("a"))
	})
}

func TestGrantsAreBounded(t *testing.T) {
	with(t, func(f *fixture) {
		for range maxGrants {
			f.approved()
		}
		ticket, _ := f.ask("192.0.2.1", "")
		standing, _, _ := f.Standing(ticket)
		_, err := f.Approve(f.Context(), deck.Principal{}, standing.Code)
		f.want("conflict", err)
	})
}
