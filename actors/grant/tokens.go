package grant

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// Scope is the only one, and is given whatever a client asks for.
	Scope       = "briefings"
	accessLife  = time.Hour
	refreshLife = 90 * 24 * time.Hour
	// raceWindow is how long a refresh token that was just replaced counts as the client's own second try, and not as stolen.
	raceWindow = time.Minute
)

// Secrets are the hashes of a grant's tokens. Each token starts with the grant's id.
type Secrets struct {
	// Family is the part that all its refresh tokens share, so that any earlier one is known without a list.
	Family  string    `json:"family,omitempty"`
	Issued  []Issue   `json:"issued,omitempty"` // the newest, and the one before for calls that are under way
	Expires time.Time `json:"expires"`
}

// Issue is one pair of tokens.
type Issue struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh"`
	At      time.Time `json:"at"`
}

// Tokens are the answer of the token endpoint.
type Tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// Token answers the parameters of the token endpoint.
func (g *Grants) Token(ctx context.Context, issuer string, params url.Values) (Tokens, error) {
	asker, err := clientOf(params.Get("client_id"))
	if err == nil && asker.Digest != "" && asker.Digest != hash(params.Get("client_secret")) {
		err = refuse(InvalidClient, "the client_secret is wrong")
	}
	if err == nil {
		err = checkRepeats(params)
	}
	if err == nil {
		err = checkResource(issuer, params["resource"])
	}
	if err != nil {
		return Tokens{}, err
	}
	client := hash(params.Get("client_id"))
	owns := func(r Record) bool { return r.Client == client && r.Resource == issuer+deck.AssistantPath }
	g.mu.Lock()
	defer g.mu.Unlock()
	switch params.Get("grant_type") {
	case "authorization_code":
		return g.redeem(ctx, owns, params)
	case "refresh_token":
		return g.refresh(ctx, owns, params.Get("refresh_token"))
	}
	return Tokens{}, refuse("unsupported_grant_type", "the grant_type must be authorization_code or refresh_token")
}

func (g *Grants) redeem(ctx context.Context, owns func(Record) bool, params url.Values) (Tokens, error) {
	code, invalid := []byte(params.Get("code")), refuse("invalid_grant", "the code is unknown or used, or not for this client, redirect_uri and code_verifier")
	found := g.live(func(r *request) bool {
		return len(code) > 0 && subtle.ConstantTimeCompare([]byte(r.authorization), code) == 1
	})
	if len(found) == 0 {
		return Tokens{}, invalid
	}
	r := found[0]
	// OAuth 2.1 lets a client leave redirect_uri out here, since PKCE does its job.
	if !owns(r.Record) || hash(params.Get("code_verifier")) != r.challenge || params.Has("redirect_uri") && params.Get("redirect_uri") != r.redirect {
		return Tokens{}, invalid
	}
	record, err := g.store.Grant(ctx, r.ID)
	if err != nil {
		return Tokens{}, err
	}
	if record.ID == "" { // Another replica led meanwhile, and revoked it.
		return Tokens{}, invalid
	}
	if r.spent {
		return Tokens{}, g.disconnect(ctx, record, invalid)
	}
	tokens, err := g.issue(ctx, record, rand.Text())
	r.spent = err == nil
	return tokens, err
}

func (g *Grants) refresh(ctx context.Context, owns func(Record) bool, token string) (Tokens, error) {
	invalid := refuse("invalid_grant", "the refresh token is unknown, used, expired or revoked")
	record, rest, err := g.named(ctx, token)
	if err != nil {
		return Tokens{}, err
	}
	family, _, _ := strings.Cut(rest, ".")
	issued := record.Secrets.Issued
	switch {
	case !owns(record) || record.Secrets.Family != hash(family) || !now().Before(record.Secrets.Expires):
		return Tokens{}, invalid
	case issued[0].Refresh == hash(token):
		return g.issue(ctx, record, family)
	case issued[len(issued)-1].Refresh == hash(token) && now().Sub(issued[0].At) < raceWindow:
		return Tokens{}, invalid
	}
	return Tokens{}, g.disconnect(ctx, record, invalid)
}

// disconnect ends the tokens of a grant whose secret two parties have. Its replies stay for the host.
func (g *Grants) disconnect(ctx context.Context, record Record, refusal error) error {
	record.Secrets = Secrets{}
	if err := g.store.PutGrant(ctx, record, nil); err != nil {
		return err
	}
	g.drop(func(r *request) bool { return r.ID == record.ID })
	return refusal
}

func (g *Grants) issue(ctx context.Context, record Record, family string) (Tokens, error) {
	tokens := Tokens{
		Access: record.ID + "." + rand.Text(), Refresh: record.ID + "." + family + "." + rand.Text(),
		Type: "Bearer", ExpiresIn: int(accessLife.Seconds()), Scope: Scope,
	}
	issued := append([]Issue{{hash(tokens.Access), hash(tokens.Refresh), now()}}, record.Secrets.Issued...)
	record.State = deck.GrantConnected
	record.Secrets = Secrets{Family: hash(family), Issued: issued[:min(len(issued), 2)], Expires: now().Add(refreshLife)}
	return tokens, g.store.PutGrant(ctx, record, nil)
}

// named returns the grant that a token claims to be of, or the zero value, and the rest of the token.
func (g *Grants) named(ctx context.Context, token string) (record Record, rest string, err error) {
	if id, rest, found := strings.Cut(token, "."); found && deck.ValidID(id) {
		record, err = g.store.Grant(ctx, id)
		return record, rest, err
	}
	return record, "", nil
}

// Holder returns the grant of an access token, wherever that was issued.
func (g *Grants) Holder(ctx context.Context, token string) (Record, error) {
	record, _, err := g.named(ctx, token)
	valid := func(issue Issue) bool { return issue.Access == hash(token) && now().Sub(issue.At) < accessLife }
	if err == nil && !slices.ContainsFunc(record.Secrets.Issued, valid) {
		return Record{}, deck.Errorf(deck.Unauthorized, "this needs an access token of an approved grant")
	}
	return record, err
}

// Authenticate is Holder for a call, which must be to the resource that the token was issued for.
func (g *Grants) Authenticate(ctx context.Context, issuer, token string) (Record, error) {
	record, err := g.Holder(ctx, token)
	if err == nil && record.Resource != issuer+deck.AssistantPath {
		return Record{}, deck.Errorf(deck.Unauthorized, "this token is for another address of deckd's")
	}
	return record, err
}
