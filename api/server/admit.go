package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// longPoll stays under the time for which proxies let a request be silent.
const longPoll = 20 * time.Second

func (r *run) routeAdmission() {
	r.routeLogins()
	r.routePairing()
	r.routeApplicants()
	r.routePassword()
}

func (c *call) stranger(in ops.Newcomer) access.Stranger {
	return access.Stranger{Name: in.Name, Address: c.address}
}

// entered has a stranger's call audited if it got in, or if its failure is the one that the gate keeps rare.
func (c *call) entered(credential deck.Credential, err, rare error) {
	switch {
	case err == nil:
		c.By, c.target = deck.Principal{Name: credential.Name, Device: credential.ID}, credential.ID
		c.detail = fmt.Sprintf("scope %s, from %s, admitted by %s", credential.Scope, c.address, credential.AdmittedBy)
	case errors.Is(err, rare):
		c.By.Name = "stranger (" + c.address + ")"
	}
}

func (r *run) routeLogins() {
	handle(r, ops.CreateLogin, func(c *call, in ops.NewLogin) (deck.Login, error) {
		scope := cmp.Or(in.Scope, deck.ScopeAct)
		c.detail = "scope " + string(scope)
		return r.Login(r.loginBase(c, in.SameUser), access.Invitation{By: c.grant, Scope: scope, SameUser: in.SameUser})
	})
	handle(r, ops.RedeemLogin, func(c *call, in ops.LoginCode) (deck.Credential, error) {
		credential, err := r.Gate.RedeemLogin(c.ctx, in.Code, c.stranger(in.Newcomer), func() bool { return c.from.remote || c.conn.follower == nil && process.FromOtherUser(c.conn) })
		c.entered(credential, err, nil)
		return credential, err
	})
}

// Login makes a link that admits one browser. The code is in the fragment, which no server or log sees.
func (s *Server) Login(base string, invitation access.Invitation) (deck.Login, error) {
	code, expires, err := s.Gate.CreateLogin(invitation)
	return deck.Login{URL: base + "/#login=" + code, ExpiresAt: expires}, err
}

func (r *run) routePairing() {
	handle(r, ops.OpenPairing, func(c *call, in deck.PairingTerms) (deck.Pairing, error) {
		pairing, err := r.Gate.OpenPairing(c.grant, in)
		if err == nil {
			c.target = pairing.ID
			c.detail = fmt.Sprintf("scope %s, %s, %d s", pairing.Scope, deck.Count(pairing.Devices, "device"), pairing.Seconds)
		}
		return r.addressed(pairing), err
	})
	handle(r, ops.WatchPairing, func(c *call, in ops.PairingWatch) (deck.Pairing, error) {
		ctx, cancel := context.WithTimeout(c.ctx, longPoll)
		defer cancel()
		pairing, err := r.Gate.WatchPairing(ctx, in.ID, in.Known)
		return r.addressed(pairing), err
	})
	handle(r, ops.ClosePairing, func(_ *call, in ops.PairingRef) (deck.Pairing, error) {
		pairing, err := r.Gate.ClosePairing(in.ID)
		return r.addressed(pairing), err
	})
	handle(r, ops.Pair, func(c *call, in ops.PairingCode) (deck.Credential, error) {
		credential, err := r.Gate.Pair(c.ctx, in.Code, c.stranger(in.Newcomer))
		c.entered(credential, err, access.ErrWrongCode)
		return credential, err
	})
}

// addressed adds where a pairing's code is taken.
func (r *run) addressed(pairing deck.Pairing) deck.Pairing {
	state := r.Reach.State()
	pairing.URL, pairing.Exposed = cmp.Or(state.URL, r.Listeners.URL()), state.URL != ""
	if state.PublicURL == "" { // A proxy has its own certificate.
		pairing.CA = state.CA
	}
	pairing.Link = pairing.URL + "/#pair=" + pairing.Code
	return pairing
}

func (r *run) routeApplicants() {
	handle(r, ops.Apply, func(c *call, in ops.NewApplication) (deck.Application, error) {
		application := r.Gate.Apply(c.stranger(in.Newcomer), in.Token)
		application.Password = r.Gate.PasswordStatus().Set
		return application, nil
	})
	handle(r, ops.AwaitAdmission, func(c *call, in ops.ApplicantToken) (deck.Admission, error) {
		ctx, cancel := context.WithTimeout(c.ctx, longPoll)
		defer cancel()
		admitted, err := r.Gate.AwaitAdmission(ctx, in.Token)
		return deck.Admission{Admitted: admitted}, err
	})
	handle(r, ops.GetApplicant, func(_ *call, in ops.ApplicantRef) (deck.Applicant, error) { return r.Gate.Applicant(in.Code) })
	handle(r, ops.AdmitDevice, func(c *call, in ops.ApplicantTerms) (deck.Device, error) {
		device, err := r.Gate.AdmitApplicant(c.ctx, c.grant, in.Code, in.Name, in.Scope)
		if c.target = device.Name; err == nil {
			c.detail = fmt.Sprintf("scope %s, from %s", device.Scope, device.Address)
		}
		return device, err
	})
}

func (r *run) routePassword() {
	read(r, ops.GetPassword, r.Gate.PasswordStatus)
	handle(r, ops.SetPassword, func(c *call, in ops.NewPassword) (deck.PasswordStatus, error) {
		status, err := r.Gate.SetPassword(c.ctx, c.grant, in.Password, in.Scope)
		if err == nil {
			c.detail = "scope " + string(status.Scope)
		}
		return status, err
	})
	handle(r, ops.RemovePassword, func(c *call, _ ops.None) (deck.PasswordStatus, error) {
		return deck.PasswordStatus{}, r.Gate.RemovePassword(c.ctx, c.grant)
	})
	handle(r, ops.RedeemPassword, func(c *call, in ops.PasswordGuess) (deck.Credential, error) {
		credential, err := r.Gate.RedeemPassword(c.ctx, in.Password, c.stranger(in.Newcomer))
		c.entered(credential, err, access.ErrWrongPassword)
		return credential, err
	})
}
