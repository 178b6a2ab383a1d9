package server

import (
	"deckd/actors/deck"
	"deckd/actors/reference"
	"deckd/api/ops"
)

func (r *run) routeReference() {
	handle(r, ops.PlanReference, func(c *call, in ops.ReferenceQuery) (deck.ReferencePlan, error) {
		return r.Reference.Plan(c.ctx, reference.Query(in))
	})
	handle(r, ops.AskReference, func(c *call, in ops.ReferenceCall) (deck.ReferenceVerdict, error) {
		c.detail = describe(in.Casting)
		return r.Reference.Ask(c.ctx, in.Casting, in.Sample, in.Episode, in.Digest)
	})
	handle(r, ops.GetAgreement, func(c *call, in ops.AgreementQuery) (deck.Agreement, error) {
		return r.Reference.Agreement(c.ctx, reference.AgreementQuery(in))
	})
}
