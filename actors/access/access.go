// Package access lets devices in over TCP, knows what each may do, and cuts them off.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"sync"
	"time"

	"deckd/actors/deck"
)

// Store keeps devices under the hashes of their tokens, and the password.
type Store interface {
	Devices(ctx context.Context) (map[string]deck.Device, error)
	// ChangeDevices stores some devices, each in place of any with its id, and removes others, all at once.
	ChangeDevices(ctx context.Context, put map[string]deck.Device, remove []string) error
	// Password returns the zero value when there is none, which SetPassword takes to remove it.
	Password(ctx context.Context) (Password, error)
	SetPassword(ctx context.Context, password Password) error
}

// Grant is an authenticated caller. That of the owner has only a Principal.
type Grant struct {
	deck.Principal
	// Revoked closes when the device is revoked, or its token or scope changes.
	Revoked <-chan struct{}
}

// Ended is what a call or stream is told when its Grant ends.
const Ended = "this device was revoked, or its access has changed"

// Err refuses a grant that has ended. It is no 401, since the token may still be good.
func (g Grant) Err() error {
	select {
	case <-g.Revoked:
		return deck.Errorf(deck.Forbidden, Ended)
	default:
		return nil
	}
}

type member struct {
	deck.Device
	tokenHash string
	revoked   chan struct{}
	streams   int
	unsaved   bool // it was seen since it was stored
}

// Gate knows every device. It is safe for concurrent use.
type Gate struct {
	store      Store
	logins     vouchers[Invitation]
	tickets    vouchers[Grant]
	passes     vouchers[pass]
	pairings   pairings
	applicants applicants
	guesses    guesses
	sighted    chan struct{}

	writing  sync.Mutex // held across the store's write, which Authenticate must not wait for
	mu       sync.Mutex // covers the rest, and every member
	byHash   map[string]*member
	byID     map[string]*member
	onChange []func()
	onRevoke []func(deck.Device)
	password Password
	// passwordEnded closes when the password changes.
	passwordEnded chan struct{}
}

// Open loads the devices and the password.
func Open(ctx context.Context, store Store) (*Gate, error) {
	devices, err := store.Devices(ctx)
	if err != nil {
		return nil, fmt.Errorf("load devices: %w", err)
	}
	password, err := store.Password(ctx)
	if err != nil {
		return nil, fmt.Errorf("load the password: %w", err)
	}
	gate := &Gate{
		store: store, sighted: make(chan struct{}, 1), byHash: map[string]*member{}, byID: map[string]*member{},
		password: password, passwordEnded: make(chan struct{}),
	}
	for tokenHash, device := range devices {
		gate.put(tokenHash, device)
	}
	return gate, nil
}

// Secrets are random and long, so a fast hash is enough, and a map look-up on it leaks nothing by its timing.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func newToken() string { return "deck_" + rand.Text() }

var tokenShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`deck_[A-Z2-7]{26}`) })

// WithoutTokens hides the tokens in a text, such as one that a person gave in place of its device's name.
func WithoutTokens(text string) string { return tokenShape().ReplaceAllString(text, "[a token]") }

func now() time.Time { return time.Now().Truncate(time.Millisecond).UTC() }

// Authenticate checks a bearer token.
func (g *Gate) Authenticate(token, address string) (Grant, error) {
	tokenHash := hash(token)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.grant(g.byHash[tokenHash], address)
}

// Identify gives the grant of a device that has no token, and has proved its id in another way.
func (g *Gate) Identify(id, address string) (Grant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	m := g.byID[id]
	if m != nil && (m.Kind == deck.BrowserDevice || m.Kind == deck.TokenDevice) {
		m = nil
	}
	return g.grant(m, address)
}

func unknownCaller() error {
	return deck.Errorf(deck.Unauthorized, "a valid bearer token is needed; run `deckctl pair`, `deckctl web` or `deckctl token create`")
}

func (g *Gate) grant(m *member, address string) (Grant, error) {
	if m == nil {
		return Grant{}, unknownCaller()
	}
	m.Address = address
	g.sight(m)
	return Grant{deck.Principal{Name: m.Name, Scope: m.Scope, Device: m.ID}, m.revoked}, nil
}

// change stores and then applies a change to the devices. The caller holds g.writing.
func (g *Gate) change(ctx context.Context, put map[string]deck.Device, remove []string) error {
	if err := g.store.ChangeDevices(ctx, put, remove); err != nil {
		return fmt.Errorf("store devices: %w", err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for tokenHash, device := range put {
		g.put(tokenHash, device)
	}
	for _, id := range remove {
		g.drop(id)
	}
	for _, tell := range g.onChange {
		tell()
	}
	return nil
}

// OnChange has tell called after each stored change of the devices. It must not block, and comes before the first.
func (g *Gate) OnChange(tell func()) { g.onChange = append(g.onChange, tell) }

func (g *Gate) drop(id string) {
	close(g.byID[id].revoked)
	delete(g.byHash, g.byID[id].tokenHash)
	delete(g.byID, id)
}

func (g *Gate) put(tokenHash string, device deck.Device) {
	m, known := g.byID[device.ID]
	if !known {
		m = &member{Device: device, tokenHash: tokenHash, revoked: make(chan struct{})}
	}
	if m.tokenHash != tokenHash || m.Scope != device.Scope {
		close(m.revoked)
		m.revoked = make(chan struct{})
	}
	delete(g.byHash, m.tokenHash)
	m.tokenHash, m.Scope, m.Sponsor, m.Hardware = tokenHash, device.Scope, device.Sponsor, device.Hardware
	g.byID[m.ID], g.byHash[tokenHash] = m, m
}
