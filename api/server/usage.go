package server

import (
	"cmp"

	"deckd/actors/deck"
	"deckd/actors/ledger"
	"deckd/api/ops"
)

func (r *run) routeUsage() {
	handle(r, ops.Usage, func(c *call, in ops.UsageQuery) (deck.UsageReport, error) {
		return r.Ledger.Usage(c.ctx, ledger.Query(in))
	})
	handle(r, ops.Index, func(c *call, in ops.IndexQuery) (deck.IndexStatus, error) { return r.Ledger.Status(c.ctx, in.Wait) })
	handle(r, ops.SearchHistory, func(c *call, in ops.HistoryQuery) (_ []deck.Hit, err error) {
		if in.Limit, err = pageSize(cmp.Or(in.Limit, 20)); err != nil {
			return nil, err
		}
		return r.Workspace.Catalog.Search(c.ctx, ledger.Search{Words: in.Words, Agent: in.Agent, Project: in.Project, Offset: in.Offset, Limit: in.Limit})
	})
	handle(r, ops.ReadConversation, func(c *call, in ops.EntryPage) (deck.ConversationPage, error) {
		limit, err := pageSize(in.Limit)
		if err != nil {
			return deck.ConversationPage{}, err
		}
		page, err := r.Ledger.Read(c.ctx, in.ID, in.Offset, limit)
		if deck.CodeOf(err) == deck.NotFound { // It may be a name that only deckd knows.
			if id, unknown := r.Workspace.Catalog.Resolve(c.ctx, in.ID); unknown == nil {
				page, err = r.Ledger.Read(c.ctx, id, in.Offset, limit)
			}
		}
		if err != nil {
			return page, err
		}
		err = r.Workspace.Catalog.Retitle(c.ctx, &page.Conversation)
		return page, err
	})
}
