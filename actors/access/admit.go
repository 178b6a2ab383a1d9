package access

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// crowd is how many devices there may be before only an admin can add more.
const crowd = 256

// Admit lets a device in on the word of by. Of the device it reads the name, kind and scope.
func (g *Gate) Admit(ctx context.Context, by Grant, device deck.Device) (deck.Credential, error) {
	if err := checkName(device.Name); err != nil {
		return deck.Credential{}, err
	}
	return g.issue(ctx, by, device, "")
}

// issue admits a device under a new token.
func (g *Gate) issue(ctx context.Context, by Grant, device deck.Device, claimed string) (deck.Credential, error) {
	token := newToken()
	device, err := g.admit(ctx, by, device, claimed, hash(token))
	if err != nil {
		return deck.Credential{}, err
	}
	return deck.Credential{Device: device, Token: token}, nil
}

// admit is the one way in. A device without a name gets one made from the name that it claims.
// by is checked now, so that what a device began cannot outlive its revocation.
func (g *Gate) admit(ctx context.Context, by Grant, device deck.Device, claimed, tokenHash string) (deck.Device, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	if by.Err() != nil {
		return deck.Device{}, deck.Errorf(deck.Forbidden, "what would let this device in was revoked, or its access has changed")
	}
	if err := mayGrant(by, device.Scope); err != nil {
		return deck.Device{}, err
	}
	if by.Scope != deck.ScopeAdmin && len(g.Devices()) >= crowd {
		return deck.Device{}, deck.Errorf(deck.Forbidden, "there are %d devices or more, so only an admin can add one", crowd)
	}
	for chosen := device.Name; ; {
		device.ID = "d" + strings.ToLower(rand.Text()[:10])
		if chosen == "" {
			device.Name = plainName(claimed) + "-" + device.ID[1:5]
		}
		err := g.checkFree(device.Name)
		if err == nil {
			break
		}
		if chosen != "" {
			return deck.Device{}, err
		}
	}
	device.CreatedAt, device.AdmittedBy, device.Sponsor = now(), by.Name, by.Device
	return device, g.change(ctx, map[string]deck.Device{tokenHash: device}, nil)
}

func (g *Gate) checkFree(name string) error {
	if taken, err := g.find(name); err == nil {
		return deck.Errorf(deck.Conflict, "a device named %q exists; choose another name or revoke it", taken.Name)
	}
	return nil
}

func mayGrant(by Grant, scope deck.Scope) error {
	if err := checkScope(scope); err != nil {
		return err
	}
	if by.Scope != deck.ScopeAdmin && !by.Scope.Includes(scope) {
		return deck.Errorf(deck.Forbidden, "%s has scope %s, so it cannot grant %s", by.Name, by.Scope, scope)
	}
	return nil
}

func checkScope(scope deck.Scope) error {
	if !slices.Contains(scope.Values(), scope) {
		return deck.Errorf(deck.Invalid, "scope must be one of %v, not %q", scope.Values(), deck.Line(string(scope), deck.NameLimit))
	}
	return nil
}

func checkBrowserScope(scope deck.Scope) error {
	if err := checkScope(scope); err != nil {
		return err
	}
	if !scope.Includes(deck.ScopeView) {
		return deck.Errorf(deck.Invalid, "a browser needs scope view or more, not %s", scope)
	}
	return nil
}
