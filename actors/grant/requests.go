package grant

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
)

const (
	requestLife = 10 * time.Minute
	maxRequests = 64
	maxState    = 2 << 10
)

// request is one authorization, from the page that shows its code until it expires.
type request struct {
	Record
	code       string // what the page shows
	ticketHash string // lets that page ask how it stands
	expires    time.Time
	settled    chan struct{} // closed once it is pending no more
	denied     bool

	issuer, redirect, state, challenge string
	authorization                      string // OAuth's code, from approval on
	spent                              bool
}

// Standing is what a request's page shows.
type Standing struct {
	Name, Site, Code string
	Pending, Denied  bool
	Return           string // where the browser takes the outcome
}

func (r *request) waits() bool { return r.authorization == "" && !r.denied }

func (g *Grants) drop(gone func(*request) bool) {
	g.requests = slices.DeleteFunc(g.requests, func(r *request) bool {
		if !gone(r) {
			return false
		}
		if r.waits() {
			close(r.settled)
		}
		return true
	})
}

func (g *Grants) live(match func(*request) bool) (found []*request) {
	at := now()
	g.drop(func(r *request) bool { return !at.Before(r.expires) })
	for _, r := range g.requests {
		if match(r) {
			found = append(found, r)
		}
	}
	return found
}

func (g *Grants) pending() []*request { return g.live((*request).waits) }

// checkResource passes a client that names no resource, as those of MCP 2025-03-26 do. Its token is bound all the same.
func checkResource(issuer string, named []string) error {
	for _, resource := range named {
		if resource = strings.TrimSuffix(resource, "/"); !strings.EqualFold(resource, issuer+deck.AssistantPath) && !strings.EqualFold(resource, issuer) {
			return refuse("invalid_target", "the resource must be %s", issuer+deck.AssistantPath)
		}
	}
	return nil
}

func checkRepeats(params url.Values) error {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return refuse("invalid_request", "a parameter is repeated")
		}
	}
	return nil
}

// Ask opens a request from the parameters of the authorization endpoint, and returns the ticket of its page.
// A refusal is for that page too: sending the browser on to a site that nobody has approved would make deckd an open redirector.
func (g *Grants) Ask(issuer, address string, params url.Values) (ticket string, err error) {
	// A value would keep all of the query in memory.
	get := func(name string) string { return strings.Clone(params.Get(name)) }
	asker, err := clientOf(params.Get("client_id"))
	redirect, registered := asker.redirectFor(get("redirect_uri"))
	r := &request{
		issuer: issuer, redirect: redirect, state: get("state"), challenge: get("code_challenge"),
		expires: now().Add(requestLife), settled: make(chan struct{}),
	}
	switch {
	case err != nil:
	case !registered:
		err = refuse("invalid_request", "the redirect_uri is not one that the client registered")
	case params.Get("response_type") != "code":
		err = refuse("unsupported_response_type", "the response_type must be code")
	case params.Get("code_challenge_method") != "S256" || len(r.challenge) != len(hash("")):
		err = refuse("invalid_request", "a PKCE code_challenge with the method S256 is required")
	case len(r.state) > maxState:
		err = refuse("invalid_request", "the state takes at most %d bytes", maxState)
	default:
		if err = checkRepeats(params); err == nil {
			err = checkResource(issuer, params["resource"])
		}
	}
	if err != nil {
		return "", err
	}
	ticket = rand.Text()
	r.ticketHash, r.Client, r.Resource = hash(ticket), hash(params.Get("client_id")), issuer+deck.AssistantPath
	r.AssistantGrant = deck.AssistantGrant{
		ID: "g" + strings.ToLower(rand.Text()[:9]), Name: asker.Name, State: deck.GrantPending, Site: siteOf(r.redirect), Address: address,
		CreatedAt: now(), Briefings: []deck.GrantNote{}, Replies: []deck.GrantNote{},
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for r.code == "" || slices.ContainsFunc(g.requests, func(other *request) bool { return other.code == r.code }) {
		r.code = access.NewCode()
	}
	if unapproved := g.live(func(other *request) bool { return other.authorization == "" }); len(unapproved) >= maxRequests {
		first := access.FirstToGo(unapproved, func(other *request) access.Stranger { return access.Stranger{Address: other.Address} })
		g.drop(func(other *request) bool { return other == first })
	}
	g.requests = append(g.requests, r)
	return ticket, nil
}

// Standing says how a ticket's request stands. The channel closes when that may have changed.
func (g *Grants) Standing(ticket string) (Standing, <-chan struct{}, error) {
	ticketHash := hash(ticket)
	g.mu.Lock()
	defer g.mu.Unlock()
	found := g.live(func(r *request) bool { return r.ticketHash == ticketHash && !r.spent })
	if len(found) == 0 {
		return Standing{}, nil, refuse("invalid_request", "this request has expired or is done; to connect, start again from your assistant")
	}
	r := found[0]
	outcome, joint := url.Values{"iss": {r.issuer}}, "?"
	if r.state != "" {
		outcome.Set("state", r.state)
	}
	if r.denied {
		outcome.Set("error", "access_denied")
	} else {
		outcome.Set("code", r.authorization)
	}
	if strings.Contains(r.redirect, "?") {
		joint = "&"
	}
	return Standing{Name: r.Name, Site: r.Site, Code: r.code, Pending: r.waits(), Denied: r.denied, Return: r.redirect + joint + outcome.Encode()}, r.settled, nil
}

func (g *Grants) showing(typed, orID string) (*request, error) {
	code := access.ReadCode(typed)
	if found := g.live(func(r *request) bool { return r.waits() && (r.code == code || r.ID == orID) }); len(found) > 0 {
		return found[0], nil
	}
	return nil, deck.Errorf(deck.NotFound, "no assistant waits with that code; it is on the page that the assistant opened, has eight letters and digits, and lasts ten minutes")
}

// Asker says who shows a code.
func (g *Grants) Asker(code string) (deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r, err := g.showing(code, "")
	if err != nil {
		return deck.AssistantGrant{}, err
	}
	return r.AssistantGrant, nil
}

// Approve makes a grant of the request that shows a code. An id will not do: the code is the proof of having seen its page.
func (g *Grants) Approve(ctx context.Context, by deck.Principal, code string) (deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r, err := g.showing(code, "")
	if err != nil {
		return deck.AssistantGrant{}, err
	}
	if records, err := g.store.Grants(ctx); err != nil {
		return deck.AssistantGrant{}, err
	} else if len(records) >= maxGrants {
		return deck.AssistantGrant{}, deck.Errorf(deck.Conflict, "deckd keeps at most %d grants; revoke one first", maxGrants)
	}
	record := r.Record
	record.State, record.ApprovedBy, record.Secrets.Expires = deck.GrantApproved, by.Name, now().Add(requestLife)
	if err := g.store.PutGrant(ctx, record, nil); err != nil {
		return deck.AssistantGrant{}, err
	}
	r.authorization, r.expires = rand.Text(), record.Secrets.Expires
	close(r.settled)
	return record.shown(), nil
}

// Deny turns a request down, by its code or its id.
func (g *Grants) Deny(ref string) (deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r, err := g.showing(ref, ref)
	if err != nil {
		return deck.AssistantGrant{}, err
	}
	r.denied = true
	close(r.settled)
	return r.AssistantGrant, nil
}
