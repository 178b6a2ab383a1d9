// Package reach decides where deckd listens besides loopback, and with which certificate.
package reach

import (
	"context"
	"crypto/rand"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
)

const (
	firstRetry = time.Second
	lastRetry  = time.Minute
	// reviewEvery is soon enough for certificates, which are renewed weeks ahead.
	reviewEvery = time.Hour
)

// Options are what Reach stands on.
type Options struct {
	Store     Store
	Network   Network
	Tailnet   Tailnet
	Authority Authority
	Own       OwnCertificate // nil without one
	Ports     Ports
	Announce  Announcer
	Problems  *health.Problems
	HasPanels func() bool
	Hostname  func() (string, error)

	Loopback        bool
	PublicURL       string
	Address         netip.Addr // if valid, it stands for the LAN
	Port, PanelPort uint16
	Name            string // what the user's DNS calls this machine
}

// Reach keeps the open ports in step with the user's choice and the network. It is safe for concurrent use.
type Reach struct {
	Options
	wake chan struct{}
	now  atomic.Pointer[standing]
	// addingPanels keeps the panels' port open ahead of the first panel.
	addingPanels atomic.Int32
	expected     sync.Map // the addresses of boards that are being adopted
	// A repair gives way to a person who waits to change the exposure.
	waiting    atomic.Int32
	stopRepair atomic.Pointer[context.CancelFunc]

	mu     sync.Mutex // held through a change, which may wait for Tailscale
	choice Choice
	doors  map[doorKey]door
}

// Open takes up the stored choice; one that cannot be read leaves deckd closed. What fails here, Serve tries again.
func Open(ctx context.Context, options Options) *Reach {
	r := &Reach{Options: options, wake: make(chan struct{}, 1), doors: map[doorKey]door{}}
	choice, err := r.Store.Load()
	if r.Loopback {
		r.PublicURL, choice.Opening = "", deck.Opening{}
	}
	if err != nil || !slices.Contains(choice.Exposure.Values(), choice.Exposure) {
		choice.Opening = deck.Opening{Exposure: deck.ExposeOff}
	}
	r.choice = choice
	r.now.Store(&standing{})
	switch choice.Exposure {
	case deck.ExposeOff:
		r.publish(plan{}, err)
	case deck.ExposeLAN:
		r.repair(context.WithoutCancel(ctx))
	case deck.ExposeTailscale: // It may take minutes, which the start must not wait for.
		r.publish(plan{note: "deckd is waiting for Tailscale."}, nil)
	}
	return r
}

// Expose changes the exposure. If it fails, nothing has changed.
func (r *Reach) Expose(ctx context.Context, opening deck.Opening) (deck.Reach, error) {
	switch {
	case !slices.Contains(opening.Exposure.Values(), opening.Exposure):
		return deck.Reach{}, deck.Errorf(deck.Invalid, "the exposure must be lan, tailscale or off, not %q", deck.Line(string(opening.Exposure), deck.NameLimit))
	case opening.MDNS && opening.Exposure != deck.ExposeLAN:
		return deck.Reach{}, deck.Errorf(deck.Invalid, "mDNS works only on a LAN")
	case r.Loopback && opening.Exposure != deck.ExposeOff:
		return deck.Reach{}, deck.Errorf(deck.Conflict,
			"deckd runs with --loopback, so it stays off every network; start it without that (for the service, `deckctl setup --loopback=false`)")
	}
	r.waiting.Add(1)
	if stop := r.stopRepair.Load(); stop != nil {
		(*stop)()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting.Add(-1)
	choice := Choice{opening, r.choice.Name}
	if choice.Name == "" {
		choice.Name = "deckd-" + strings.ToLower(rand.Text()[:6]) + ".local"
	}
	next, err := r.plan(ctx, choice)
	if err != nil {
		return deck.Reach{}, deck.Errorf(deck.Conflict, "%v", err)
	}
	before := r.now.Load().plan
	if err = r.open(next); err == nil {
		err = r.Store.Save(choice)
	}
	if err != nil {
		r.closeAllBut(before)
		return deck.Reach{}, deck.Errorf(deck.Conflict, "%v", err)
	}
	r.choice = choice
	r.publish(next, nil)
	r.closeAllBut(next)
	r.Review()
	return r.State(), nil
}

// Review has the ports looked at again soon.
func (r *Reach) Review() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Serve opens the chosen ports and keeps them right until ctx ends. While deckd is not exposed it only waits.
func (r *Reach) Serve(ctx context.Context) error {
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.closeAllBut(plan{})
	}()
	for {
		if r.exposed() {
			if err := r.follow(ctx); err != nil {
				return err
			}
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Reach) exposed() bool { return r.now.Load().Exposure != deck.ExposeOff }

// follow tracks the network for as long as deckd is exposed.
func (r *Reach) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	failed := make(chan error, 1)
	go func() { failed <- r.Network.Watch(ctx, r.Review) }()
	for retry := firstRetry; r.exposed(); {
		pause := reviewEvery
		if r.repair(ctx) {
			retry = firstRetry
		} else {
			pause, retry = retry, min(2*retry, lastRetry)
		}
		select {
		case <-r.wake:
		case <-time.After(pause):
		case err := <-failed:
			if ctx.Err() != nil {
				return ctx.Err()
			}
			// The timer still repairs, only later.
			r.Problems.Report(deck.Problem{
				Code: "address_watch", Warning: true, Message: "deckd cannot watch this machine's addresses",
				Fix: "run `deckctl expose` with the same word again after an address changes",
			}, "error", err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// repair opens what it can of the chosen exposure, and reports whether that was all.
func (r *Reach) repair(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if r.stopRepair.Store(&stop); r.waiting.Load() > 0 {
		return false
	}
	next, err := r.plan(ctx, r.choice)
	if ctx.Err() != nil {
		return false
	}
	if err == nil {
		err = r.open(next)
	} else {
		next = plan{}
	}
	r.publish(next, err)
	r.closeAllBut(next)
	return err == nil
}

var unreachable = deck.Problem{
	Code: "exposure", Warning: true, Message: "other devices may not reach deckd", Fix: "`deckctl expose` says why",
}

func (r *Reach) report(err error) {
	if err == nil {
		r.Problems.Clear(unreachable)
	} else {
		r.Problems.Report(unreachable, "error", err)
	}
}
