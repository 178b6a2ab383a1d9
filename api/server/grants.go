package server

import (
	"cmp"
	"fmt"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// onGrant adds an operation that returns the grant which it has acted on.
func onGrant[In any](r *run, op ops.Op[In, deck.AssistantGrant], serve func(*call, In) (deck.AssistantGrant, error)) {
	handle(r, op, func(c *call, in In) (deck.AssistantGrant, error) {
		found, err := serve(c, in)
		if err == nil {
			c.target, c.detail = found.ID, cmp.Or(c.detail, found.Name+" at "+found.Site)
		}
		return found, err
	})
}

func (r *run) routeGrants() {
	r.routeAssistant()
	handle(r, ops.GetAssistantEndpoint, func(c *call, _ ops.None) (deck.AssistantEndpoint, error) { return r.assistantEndpoint(c) })
	handle(r, ops.SetAssistantEndpoint, func(c *call, in ops.AssistantSwitch) (deck.AssistantEndpoint, error) {
		if c.target = "off"; in.On {
			c.target = "on"
		}
		if err := r.Grants.Switch(c.ctx, in.On); err != nil {
			return deck.AssistantEndpoint{}, err
		}
		return r.assistantEndpoint(c)
	})
	onGrant(r, ops.GetGrantRequest, func(_ *call, in ops.GrantCode) (deck.AssistantGrant, error) { return r.Grants.Asker(in.Code) })
	onGrant(r, ops.ApproveGrant, func(c *call, in ops.GrantCode) (deck.AssistantGrant, error) {
		return r.Grants.Approve(c.ctx, c.By, in.Code)
	})
	onGrant(r, ops.DenyGrant, func(_ *call, in ops.GrantCode) (deck.AssistantGrant, error) { return r.Grants.Deny(in.Code) })
	handle(r, ops.ListGrants, func(c *call, _ ops.None) ([]deck.AssistantGrant, error) { return r.Grants.List(c.ctx) })
	onGrant(r, ops.GetGrant, func(c *call, in ops.GrantRef) (deck.AssistantGrant, error) { return r.Grants.Get(c.ctx, in.ID) })
	onGrant(r, ops.RevokeGrant, func(c *call, in ops.GrantRef) (deck.AssistantGrant, error) { return r.Grants.Revoke(c.ctx, in.ID) })

	handle(r, ops.ShareBriefing, func(c *call, in ops.NewBriefing) (deck.GrantNote, error) {
		shared, err := r.Grants.Share(c.ctx, in.ID, in.Title, in.Text)
		if err != nil {
			return deck.GrantNote{}, err
		}
		note := shared.Briefings[len(shared.Briefings)-1]
		c.target, c.detail = shared.ID, fmt.Sprintf("%s, %d bytes", note.ID, note.Bytes) // Not its title, which would outlast a revocation.
		return note, nil
	})
	handle(r, ops.ReadGrantNote, func(c *call, in ops.GrantNoteRef) (deck.GrantNote, error) {
		return r.Grants.Note(c.ctx, in.ID, in.Note)
	})
	onGrant(r, ops.RemoveGrantNote, func(c *call, in ops.GrantNoteRef) (deck.AssistantGrant, error) {
		c.detail = deck.Line(in.Note, deck.NameLimit)
		return r.Grants.RemoveNote(c.ctx, in.ID, in.Note)
	})

	handle(r, ops.GetAvatar, func(c *call, in ops.GrantRef) (deck.Avatar, error) { return r.Grants.Avatar(c.ctx, in.ID) })
	onGrant(r, ops.SetAvatar, func(c *call, in ops.NewAvatar) (deck.AssistantGrant, error) {
		return r.Grants.SetAvatar(c.ctx, in.ID, in.Picture)
	})
	onGrant(r, ops.ResetAvatar, func(c *call, in ops.GrantRef) (deck.AssistantGrant, error) { return r.Grants.ResetAvatar(c.ctx, in.ID) })
}

func (r *run) assistantEndpoint(c *call) (deck.AssistantEndpoint, error) {
	on, err := r.Grants.On(c.ctx)
	state := r.Reach.State()
	for _, origin := range []string{state.PublicURL, state.URL} {
		if strings.HasPrefix(origin, "https://") {
			return deck.AssistantEndpoint{On: on, URL: origin + deck.AssistantPath}, err
		}
	}
	return deck.AssistantEndpoint{On: on}, err
}
