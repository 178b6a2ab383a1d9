package server

import (
	"cmp"

	"deckd/actors/deck"
	"deckd/actors/memory"
	"deckd/api/ops"
)

func (r *run) routeMemory() {
	handle(r, ops.ListMemories, func(c *call, in ops.MemoryPage) ([]deck.Memory, error) {
		filter, err := r.memoryFilter(c, in.MemoryFilter)
		if err != nil {
			return nil, err
		}
		return r.Memories.List(c.ctx, filter, in.Before)
	})
	handle(r, ops.SearchMemories, func(c *call, in ops.MemorySearch) ([]deck.Memory, error) {
		filter, err := r.memoryFilter(c, in.MemoryFilter)
		if err != nil {
			return nil, err
		}
		return r.Memories.Search(c.ctx, filter, in.Query)
	})
	handle(r, ops.AddMemory, func(c *call, in deck.NewMemory) (deck.AddedMemory, error) {
		if err := r.allowRepo(c, deck.NewTask{Repo: in.Repo}); err != nil {
			return deck.AddedMemory{}, err
		}
		added, err := r.Memories.Add(c.ctx, c.By, in)
		c.target = added.ID
		return added, err
	})
	handle(r, ops.RemoveMemory, func(c *call, in ops.MemoryRef) (deck.Memory, error) { return r.Memories.Remove(c.ctx, c.By, in.ID) })
}

// memoryFilter only compares a path that has come over TCP, and never opens it.
func (r *run) memoryFilter(c *call, in ops.MemoryFilter) (filter memory.Filter, err error) {
	filter = memory.Filter{Tags: []string{in.Tags}, Repo: in.Repo}
	if filter.Limit, err = pageSize(cmp.Or(in.Limit, 20)); err == nil && c.conn.unix != nil {
		filter.Repo, err = r.Memories.RepoOf(c.ctx, in.Repo)
	}
	return filter, err
}
