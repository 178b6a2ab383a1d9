package access

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"deckd/actors/deck"
)

const (
	minPasswordLength = 10
	maxPasswordBytes  = 1024
	// Guesses are limited within any guessPeriod. One source cannot use up those of all.
	guessPeriod     = 15 * time.Minute
	guessesBySource = 5
	guessesInAll    = 50
)

// passwordRounds is a variable for tests. Each hash keeps its own count.
var passwordRounds = 600_000

// Password is the stored form of the password: PBKDF2 with HMAC-SHA-256.
type Password struct {
	deck.PasswordStatus
	Salt   string `json:"salt"`
	Rounds int    `json:"rounds"`
	Hash   []byte `json:"hash"`
	// Sponsor is the id of the device with which it is removed and narrowed, and so are the devices that came by it.
	Sponsor string `json:"sponsor,omitempty"`
}

// derive normalises first, since keyboards differ in how they compose an accent.
func (p Password) derive(text string) ([]byte, error) {
	return pbkdf2.Key(sha256.New, norm.NFC.String(text), []byte(p.Salt), p.Rounds, sha256.Size)
}

// PasswordStatus says whether there is a password.
func (g *Gate) PasswordStatus() deck.PasswordStatus {
	password, _ := g.currentPassword()
	return password.PasswordStatus
}

// currentPassword also returns the grant on which it admits a browser.
func (g *Gate) currentPassword() (Password, Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.password, Grant{deck.Principal{Name: byPassword, Scope: g.password.Scope, Device: g.password.Sponsor}, g.passwordEnded}
}

// SetPassword sets or replaces the password, which admits a browser with scope, act by default.
func (g *Gate) SetPassword(ctx context.Context, by Grant, text string, scope deck.Scope) (status deck.PasswordStatus, err error) {
	status = deck.PasswordStatus{Set: true, Scope: cmp.Or(scope, deck.ScopeAct), SetBy: by.Name, SetAt: now()}
	if err := checkBrowserScope(status.Scope); err != nil {
		return deck.PasswordStatus{}, err
	}
	if utf8.RuneCountInString(text) < minPasswordLength || len(text) > maxPasswordBytes {
		return deck.PasswordStatus{}, deck.Errorf(deck.Invalid, "a password takes at least %d characters and at most %d bytes", minPasswordLength, maxPasswordBytes)
	}
	password := Password{PasswordStatus: status, Salt: rand.Text(), Rounds: passwordRounds, Sponsor: by.Device}
	if password.Hash, err = password.derive(text); err != nil {
		return deck.PasswordStatus{}, err
	}
	return status, g.replacePassword(ctx, by, password)
}

// RemovePassword closes that way in. The devices that came by it stay.
func (g *Gate) RemovePassword(ctx context.Context, by Grant) error {
	return g.replacePassword(ctx, by, Password{})
}

func (g *Gate) replacePassword(ctx context.Context, by Grant, password Password) error {
	g.writing.Lock()
	defer g.writing.Unlock()
	if err := by.Err(); err != nil {
		return err
	}
	return g.storePassword(ctx, password)
}

// storePassword also lifts any lock. The caller holds g.writing.
func (g *Gate) storePassword(ctx context.Context, password Password) error {
	if err := g.store.SetPassword(ctx, password); err != nil {
		return fmt.Errorf("store the password: %w", err)
	}
	g.guesses.forgive(func(*guess) bool { return true })
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.passwordEnded)
	g.password, g.passwordEnded = password, make(chan struct{})
	return nil
}

// ErrWrongPassword is the refusal of a guess that is worth recording. Later ones within a guessPeriod
// only read the same, or strangers could fill the disk.
var ErrWrongPassword = deck.Errorf(deck.Unauthorized, "that is not the password")

// RedeemPassword admits the browser that presents the password.
func (g *Gate) RedeemPassword(ctx context.Context, text string, who Stranger) (deck.Credential, error) {
	password, by := g.currentPassword()
	if !password.Set {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "this deckd has no password")
	}
	try, err := g.guesses.take(who.source())
	if err != nil {
		return deck.Credential{}, err
	}
	g.guesses.hashing.Lock()
	derived, err := password.derive(deck.Clip(text, maxPasswordBytes))
	g.guesses.hashing.Unlock()
	if err != nil {
		return deck.Credential{}, err
	}
	if subtle.ConstantTimeCompare(derived, password.Hash) != 1 {
		return deck.Credential{}, g.guesses.refusal()
	}
	g.guesses.forgive(func(other *guess) bool { return other == try })
	return g.issue(ctx, by, who.browser(password.Scope), who.Name)
}

type guess struct {
	source string
	at     time.Time
}

type guesses struct {
	hashing  sync.Mutex // leaves the other cores to the agents
	mu       sync.Mutex
	recent   []*guess // oldest first
	reported time.Time
}

// take counts a guess before it is checked, so that many at once get no more tries.
func (gs *guesses) take(source string) (*guess, error) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	gs.recent = slices.DeleteFunc(gs.recent, func(old *guess) bool { return time.Since(old.at) >= guessPeriod })
	counted, limit := slices.DeleteFunc(slices.Clone(gs.recent), func(other *guess) bool { return other.source != source }), guessesBySource
	if len(counted) < limit {
		counted, limit = gs.recent, guessesInAll
	}
	if len(counted) >= limit {
		minutes := int(math.Ceil((guessPeriod - time.Since(counted[0].at)).Minutes()))
		return nil, deck.Errorf(deck.TooMany, "too many wrong passwords; try again in %s, or get in with a code", deck.Count(minutes, "minute"))
	}
	try := &guess{source, time.Now()}
	gs.recent = append(gs.recent, try)
	return try, nil
}

func (gs *guesses) forgive(which func(*guess) bool) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	gs.recent = slices.DeleteFunc(gs.recent, which)
}

func (gs *guesses) refusal() error {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if time.Since(gs.reported) < guessPeriod {
		return deck.Errorf(deck.Unauthorized, "%s", ErrWrongPassword.Error())
	}
	gs.reported = time.Now()
	return ErrWrongPassword
}
