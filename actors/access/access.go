// Package access lets devices in over TCP: bearer tokens, one-time login codes and stream tickets.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	loginLife  = 10 * time.Minute
	ticketLife = 30 * time.Second
)

// Store keeps devices under the hashes of their tokens.
type Store interface {
	Devices(ctx context.Context) (map[string]deck.Device, error)
	AddDevice(ctx context.Context, device deck.Device, tokenHash string) error
	RemoveDevice(ctx context.Context, id string) error
}

// Grant is an authenticated caller.
type Grant struct {
	deck.Principal
	// Revoked closes when the device is revoked.
	Revoked <-chan struct{}
}

type admitted struct {
	deck.Device
	revoked chan struct{}
}

// Gate knows every device. It is safe for concurrent use.
type Gate struct {
	store   Store
	logins  vouchers[Invitation]
	tickets vouchers[string] // the hash of the token that a ticket stands for

	writing sync.Mutex // held across the store's write, which Authenticate must not wait for
	mu      sync.RWMutex
	byHash  map[string]admitted
}

// Open loads the devices.
func Open(ctx context.Context, store Store) (*Gate, error) {
	devices, err := store.Devices(ctx)
	if err != nil {
		return nil, fmt.Errorf("load devices: %w", err)
	}
	gate := &Gate{store: store, byHash: map[string]admitted{}}
	for hash, device := range devices {
		gate.byHash[hash] = admitted{device, make(chan struct{})}
	}
	return gate, nil
}

// Secrets are random and long, so a fast hash is enough, and a map look-up on it leaks nothing by its timing.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Authenticate checks a bearer token.
func (g *Gate) Authenticate(token string) (Grant, error) { return g.grant(hash(token)) }

func (g *Gate) grant(tokenHash string) (Grant, error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	device, ok := g.byHash[tokenHash]
	if !ok {
		return Grant{}, deck.Errorf(deck.Unauthorized, "a valid bearer token is needed; run `deckctl web` or `deckctl token create`")
	}
	return Grant{deck.Principal{Name: device.Name, Scope: device.Scope, Device: device.ID}, device.revoked}, nil
}

// CreateToken admits a script or tool.
func (g *Gate) CreateToken(ctx context.Context, name string, scope deck.Scope) (deck.Credential, error) {
	if err := checkScope(scope); err != nil {
		return deck.Credential{}, err
	}
	plain := deck.ValidID(strings.ReplaceAll(name, " ", "-")) && name == strings.TrimSpace(name)
	if !plain || name == deck.Owner || name == deck.TerminalUser {
		return deck.Credential{}, deck.Errorf(deck.Invalid,
			"a token's name takes letters, digits, spaces and -_.: and cannot be %q or %q", deck.Owner, deck.TerminalUser)
	}
	return g.admit(ctx, deck.Device{Name: name, Kind: deck.TokenDevice, Scope: scope})
}

func checkScope(scope deck.Scope) error {
	if !slices.Contains(scope.Values(), scope) {
		return deck.Errorf(deck.Invalid, "scope must be one of %v, not %q", scope.Values(), deck.Line(string(scope), deck.NameLimit))
	}
	return nil
}

func (g *Gate) admit(ctx context.Context, device deck.Device) (deck.Credential, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	device.ID, device.CreatedAt = "d"+strings.ToLower(rand.Text()[:10]), time.Now().Truncate(time.Millisecond).UTC()
	if device.Name == "" {
		device.Name = string(device.Kind) + "-" + device.ID[1:7]
	}
	if _, _, taken := g.find(device.Name); taken {
		return deck.Credential{}, deck.Errorf(deck.Conflict, "a device named %q exists; choose another name or revoke it", device.Name)
	}
	token := "deck_" + rand.Text()
	if err := g.store.AddDevice(ctx, device, hash(token)); err != nil {
		return deck.Credential{}, fmt.Errorf("store device: %w", err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.byHash[hash(token)] = admitted{device, make(chan struct{})}
	return deck.Credential{Device: device, Token: token}, nil
}

// Invitation is what a login code stands for.
type Invitation struct {
	Scope    deck.Scope
	SameUser bool // only a browser of deckd's own user may take it up
}

// CreateLogin returns a code that admits one browser.
func (g *Gate) CreateLogin(invitation Invitation) (code string, expires time.Time, err error) {
	scope := invitation.Scope
	if err := checkScope(scope); err != nil {
		return "", time.Time{}, err
	}
	if !scope.Includes(deck.ScopeView) {
		return "", time.Time{}, deck.Errorf(deck.Invalid, "a browser needs scope view or more, not %s", scope)
	}
	code, expires = g.logins.issue(invitation, loginLife)
	return code, expires, nil
}

// RedeemLogin admits the browser that presents a code.
func (g *Gate) RedeemLogin(ctx context.Context, code string, otherUser func() bool) (deck.Credential, error) {
	invitation, ok := g.logins.redeem(code)
	if !ok {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "this login link is used or expired; run `deckctl web` for a new one")
	}
	if invitation.SameUser && otherUser() {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "this link is for the user who runs deckd; `deckctl web --print` makes one for anybody")
	}
	return g.admit(ctx, deck.Device{Kind: deck.BrowserDevice, Scope: invitation.Scope})
}

// CreateTicket returns a ticket that stands in once for a device's token.
func (g *Gate) CreateTicket(device string) (string, error) {
	tokenHash, _, ok := g.find(device)
	if !ok {
		return "", deck.Errorf(deck.Invalid, "only a device needs a ticket; the Unix socket takes none")
	}
	ticket, _ := g.tickets.issue(tokenHash, ticketLife)
	return ticket, nil
}

// RedeemTicket checks a ticket and uses it up.
func (g *Gate) RedeemTicket(ticket string) (Grant, error) {
	tokenHash, _ := g.tickets.redeem(ticket)
	return g.grant(tokenHash)
}

// Devices lists the devices, oldest first.
func (g *Gate) Devices() []deck.Device {
	g.mu.RLock()
	defer g.mu.RUnlock()
	devices := []deck.Device{}
	for _, device := range g.byHash {
		devices = append(devices, device.Device)
	}
	slices.SortFunc(devices, func(a, b deck.Device) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return devices
}

// Revoke removes a device by id or name.
func (g *Gate) Revoke(ctx context.Context, name string) (deck.Device, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	tokenHash, device, ok := g.find(name)
	if !ok {
		return deck.Device{}, deck.Errorf(deck.NotFound, "no device has the id or name %q", deck.Line(name, deck.NameLimit))
	}
	if err := g.store.RemoveDevice(ctx, device.ID); err != nil {
		return deck.Device{}, fmt.Errorf("remove device: %w", err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.byHash, tokenHash)
	close(device.revoked)
	return device.Device, nil
}

func (g *Gate) find(name string) (tokenHash string, device admitted, ok bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for tokenHash, device := range g.byHash {
		if device.ID == name || device.Name == name {
			return tokenHash, device, true
		}
	}
	return "", admitted{}, false
}
