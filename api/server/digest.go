package server

import (
	"time"

	"deckd/actors/deck"
	"deckd/actors/digest"
	"deckd/api/ops"
)

func (r *run) routeDigest() {
	handle(r, ops.Digest, func(c *call, in ops.DigestQuery) (deck.AwayDigest, error) {
		since, err := digest.ParseSince(in.Since, time.Now())
		if err != nil {
			return deck.AwayDigest{}, err
		}
		return r.Digest.Since(c.ctx, since)
	})
}
