package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	maxPairings = 8
	// pairingMemory is how long after its time a pairing can still be asked how it went.
	pairingMemory = time.Minute
)

// ErrWrongCode is a guess that counted against the open pairings.
var ErrWrongCode = deck.Errorf(deck.Unauthorized, "that is not the pairing code")

type pairing struct {
	deck.Pairing
	by      Grant
	changed chan struct{} // closed and replaced at each change
}

type pairings struct {
	mu  sync.Mutex // held from a guess to its device, so that no two guesses share a try or a place
	all []*pairing
}

// open brings every pairing up to date, and returns those that take a code.
func (ps *pairings) open() (open []*pairing) {
	ps.all = slices.DeleteFunc(ps.all, func(p *pairing) bool { return time.Since(p.ExpiresAt) > pairingMemory })
	for _, p := range ps.all {
		switch {
		case p.State != deck.PairingOpen:
		case p.by.Err() != nil:
			p.State = deck.PairingClosed
		case !time.Now().Before(p.ExpiresAt):
			p.State = deck.PairingExpired
		default:
			open = append(open, p)
		}
	}
	return open
}

func (ps *pairings) find(id string) (*pairing, error) {
	ps.open()
	for _, p := range ps.all {
		if p.ID == id {
			return p, nil
		}
	}
	return nil, deck.Errorf(deck.NotFound, "there is no such pairing; it is over, or deckd has restarted")
}

func (p *pairing) snapshot() deck.Pairing {
	shown := p.Pairing
	shown.Attempts = append([]deck.PairingAttempt{}, p.Attempts...)
	return shown
}

func (p *pairing) wake() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// record notes an attempt, with the name of the device that it admitted, if any.
func (p *pairing) record(who Stranger, device string) {
	p.Attempts = append(p.Attempts, deck.PairingAttempt{At: now(), Address: who.Address, Device: device})
	switch paired := p.Paired(); {
	case paired == p.Devices:
		p.State = deck.PairingDone
	case len(p.Attempts)-paired == deck.PairingTries:
		p.State = deck.PairingGuessed
	}
	p.wake()
}

// OpenPairing makes a code that admits browsers for a short while.
func (g *Gate) OpenPairing(by Grant, terms deck.PairingTerms) (deck.Pairing, error) {
	terms.Scope, terms.Devices = cmp.Or(terms.Scope, deck.ScopeAct), cmp.Or(terms.Devices, 1)
	terms.Seconds = cmp.Or(terms.Seconds, deck.PairingSeconds)
	err := cmp.Or(checkBrowserScope(terms.Scope), terms.Check())
	if err == nil && terms.Name != "" {
		err = cmp.Or(checkName(terms.Name), g.checkFree(terms.Name))
	}
	if err != nil {
		return deck.Pairing{}, err
	}
	g.pairings.mu.Lock()
	defer g.pairings.mu.Unlock()
	open := g.pairings.open()
	if len(open) >= maxPairings {
		return deck.Pairing{}, deck.Errorf(deck.TooMany, "%d pairings are open; wait for one to end", maxPairings)
	}
	p := &pairing{by: by, changed: make(chan struct{}), Pairing: deck.Pairing{
		PairingTerms: terms, ID: "p" + strings.ToLower(rand.Text()[:10]), State: deck.PairingOpen,
		ExpiresAt: now().Add(time.Duration(terms.Seconds) * time.Second),
	}}
	for p.Code == "" || withCode(open, p.Code) != nil {
		number, _ := rand.Int(rand.Reader, big.NewInt(1e6)) // The system's source never fails.
		p.Code = fmt.Sprintf("%06d", number)
	}
	g.pairings.all = append(g.pairings.all, p)
	return p.snapshot(), nil
}

func withCode(open []*pairing, code string) *pairing {
	for _, p := range open {
		if subtle.ConstantTimeCompare([]byte(p.Code), []byte(code)) == 1 {
			return p
		}
	}
	return nil
}

// Pair admits the browser that presents an open pairing's code. A wrong code counts against every open pairing.
func (g *Gate) Pair(ctx context.Context, code string, who Stranger) (deck.Credential, error) {
	if code = bareCode(code); len(code) != 6 || strings.Trim(code, "0123456789") != "" {
		return deck.Credential{}, deck.Errorf(deck.Invalid, "a pairing code has six digits")
	}
	g.pairings.mu.Lock()
	defer g.pairings.mu.Unlock()
	open := g.pairings.open()
	if len(open) == 0 {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "no pairing is open; run `deckctl pair` for a new code")
	}
	p := withCode(open, code)
	if p == nil {
		for _, p := range open {
			p.record(who, "")
		}
		return deck.Credential{}, ErrWrongCode
	}
	device := who.browser(p.Scope)
	if g.checkFree(p.Name) == nil {
		device.Name = p.Name
	}
	credential, err := g.issue(ctx, p.by, device, cmp.Or(p.Name, who.Name))
	if err == nil {
		p.record(who, credential.Name)
	}
	return credential, err
}

// WatchPairing returns a pairing once it has ended or has more attempts than those known, or else at ctx's deadline.
func (g *Gate) WatchPairing(ctx context.Context, id string, known int) (deck.Pairing, error) {
	for {
		g.pairings.mu.Lock()
		p, err := g.pairings.find(id)
		if err != nil {
			g.pairings.mu.Unlock()
			return deck.Pairing{}, err
		}
		shown, changed := p.snapshot(), p.changed
		g.pairings.mu.Unlock()
		if shown.State != deck.PairingOpen || len(shown.Attempts) > known {
			return shown, nil
		}
		select {
		case <-changed:
		case <-p.by.Revoked:
		case <-time.After(time.Until(shown.ExpiresAt)):
		case <-ctx.Done():
			return shown, unlessDeadline(ctx)
		}
	}
}

// unlessDeadline is the outcome of a wait for which running out of time is no failure.
func unlessDeadline(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil
	}
	return ctx.Err()
}

// ClosePairing ends a pairing early.
func (g *Gate) ClosePairing(id string) (deck.Pairing, error) {
	g.pairings.mu.Lock()
	defer g.pairings.mu.Unlock()
	p, err := g.pairings.find(id)
	if err != nil {
		return deck.Pairing{}, err
	}
	if p.State == deck.PairingOpen {
		p.State = deck.PairingClosed
		p.wake()
	}
	return p.snapshot(), nil
}
