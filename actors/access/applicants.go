package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	applicantLife = 10 * time.Minute
	maxApplicants = 512
)

// applicant is a browser that shows a code. It already holds its token, which admitting makes good.
// So the code leads to no secret, and a reply that is lost loses nothing.
type applicant struct {
	deck.Applicant
	tokenHash string
	over      chan struct{}
}

type applicants struct {
	mu      sync.Mutex
	waiting []*applicant // oldest first
}

func (as *applicants) drop(gone func(*applicant) bool) {
	as.waiting = slices.DeleteFunc(as.waiting, func(a *applicant) bool {
		if !gone(a) {
			return false
		}
		close(a.over)
		return true
	})
}

func (as *applicants) find(match func(*applicant) bool) *applicant {
	as.drop(func(a *applicant) bool { return !time.Now().Before(a.ExpiresAt) })
	if at := slices.IndexFunc(as.waiting, match); at >= 0 {
		return as.waiting[at]
	}
	return nil
}

func (as *applicants) showing(typed string) (*applicant, error) {
	code := ReadCode(typed)
	if a := as.find(func(a *applicant) bool { return a.Code == code }); a != nil {
		return a, nil
	}
	return nil, deck.Errorf(deck.NotFound, "no browser shows that code; it has eight letters and digits, and lasts ten minutes")
}

// NewCode makes a code for a browser to show.
func NewCode() string {
	text := rand.Text()
	return text[:4] + "-" + text[4:8]
}

// ReadCode returns the code of NewCode that a person meant, or nothing.
func ReadCode(typed string) string {
	// The alphabet has no 0, 1 or 8, so they can only be misread letters.
	code := strings.NewReplacer("0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(bareCode(typed)))
	if len(code) != 8 {
		return ""
	}
	return code[:4] + "-" + code[4:]
}

// bareCode drops what people put between a code's groups.
func bareCode(typed string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(deck.Clip(typed, deck.NameLimit), "-", " ")), "")
}

func (as *applicants) makeRoom() {
	if len(as.waiting) < maxApplicants {
		return
	}
	oldest := FirstToGo(as.waiting, func(a *applicant) Stranger { return Stranger{Address: a.Address} })
	as.drop(func(a *applicant) bool { return a == oldest })
}

// Apply gives a new browser a code to show, and the token that will work once someone types that code.
// With the token of an earlier application it says how that one stands, unless it has expired.
func (g *Gate) Apply(who Stranger, token string) deck.Application {
	tokenHash := hash(token)
	g.applicants.mu.Lock()
	defer g.applicants.mu.Unlock()
	if a := g.applicants.find(func(a *applicant) bool { return a.tokenHash == tokenHash }); a != nil {
		return deck.Application{Applicant: a.Applicant, Token: token}
	}
	if g.Knows(token) {
		return deck.Application{Admission: deck.Admission{Admitted: true}, Token: token}
	}
	token = newToken()
	a := &applicant{tokenHash: hash(token), over: make(chan struct{})}
	a.Name, a.Address, a.ExpiresAt = plainName(who.Name), who.Address, now().Add(applicantLife)
	for a.Code == "" || g.applicants.find(func(other *applicant) bool { return other.Code == a.Code }) != nil {
		a.Code = NewCode()
	}
	g.applicants.makeRoom()
	g.applicants.waiting = append(g.applicants.waiting, a)
	return deck.Application{Applicant: a.Applicant, Token: token}
}

// Applicant says who shows a code.
func (g *Gate) Applicant(code string) (deck.Applicant, error) {
	g.applicants.mu.Lock()
	defer g.applicants.mu.Unlock()
	a, err := g.applicants.showing(code)
	if err != nil {
		return deck.Applicant{}, err
	}
	return a.Applicant, nil
}

// AdmitApplicant lets in the browser that shows a code. Its scope is act by default, or by's own if that is less.
func (g *Gate) AdmitApplicant(ctx context.Context, by Grant, code, name string, scope deck.Scope) (deck.Device, error) {
	if !by.Scope.Includes(deck.ScopeAct) {
		scope = cmp.Or(scope, by.Scope)
	}
	scope = cmp.Or(scope, deck.ScopeAct)
	if err := checkBrowserScope(scope); err != nil {
		return deck.Device{}, err
	}
	g.applicants.mu.Lock()
	defer g.applicants.mu.Unlock()
	a, err := g.applicants.showing(code)
	if err != nil {
		return deck.Device{}, err
	}
	device := Stranger{Address: a.Address}.browser(scope)
	if name != "" && by.Scope == deck.ScopeAdmin { // Another's choice counts for no more than a stranger's.
		if err := checkName(name); err != nil {
			return deck.Device{}, err
		}
		device.Name = name
	}
	if device, err = g.admit(ctx, by, device, cmp.Or(name, a.Name), a.tokenHash); err != nil {
		return deck.Device{}, err
	}
	g.applicants.drop(func(other *applicant) bool { return other == a })
	return device, nil
}

// AwaitAdmission waits until an applicant's token works, or else until ctx's deadline.
func (g *Gate) AwaitAdmission(ctx context.Context, token string) (admitted bool, err error) {
	for tokenHash := hash(token); ; {
		g.applicants.mu.Lock()
		a := g.applicants.find(func(a *applicant) bool { return a.tokenHash == tokenHash })
		g.applicants.mu.Unlock()
		if a == nil {
			if !g.Knows(token) {
				return false, deck.Errorf(deck.NotFound, "this code has expired")
			}
			return true, nil
		}
		select {
		case <-a.over:
		case <-time.After(time.Until(a.ExpiresAt)):
		case <-ctx.Done():
			return false, unlessDeadline(ctx)
		}
	}
}

// Knows reports whether a token is a device's.
func (g *Gate) Knows(token string) bool {
	tokenHash := hash(token)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.byHash[tokenHash] != nil
}
