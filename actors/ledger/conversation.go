package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// learn takes in what a later scan has found.
func (c *Conversation) learn(news *Conversation) {
	c.Key, c.ID, c.Agent = news.Key, news.ID, cmp.Or(c.Agent, news.Agent)
	if news.Cwd != "" && (c.Cwd == "" || c.CwdIsGuess && !news.CwdIsGuess) {
		c.Cwd, c.CwdIsGuess, c.Project = news.Cwd, news.CwdIsGuess, ""
	}
	c.Branch, c.Title, c.AutoTitle = cmp.Or(news.Branch, c.Branch), cmp.Or(news.Title, c.Title), cmp.Or(news.AutoTitle, c.AutoTitle)
	c.AgentCost = cmp.Or(news.AgentCost, c.AgentCost)
	if sooner(news.PromptedAt, c.PromptedAt) {
		c.FirstPrompt, c.PromptedAt = news.FirstPrompt, news.PromptedAt
	}
	if sooner(news.Created, c.Created) {
		c.Created = news.Created
	}
	c.span(news.StartedAt)
	c.span(news.UpdatedAt)
}

// span widens the conversation's time to hold a moment.
func (c *Conversation) span(at time.Time) {
	if sooner(at, c.StartedAt) {
		c.StartedAt = at
	}
	if at.After(c.UpdatedAt) {
		c.UpdatedAt = at
	}
}

// sooner puts an unknown time after all others.
func sooner(a, b time.Time) bool { return !a.IsZero() && (b.IsZero() || a.Before(b)) }

// merge returns the batches' conversations as they are now to be stored.
func (l *Ledger) merge(tx Tx, batches []*batch) (map[Key]*Conversation, error) {
	merged := map[Key]*Conversation{}
	for _, b := range batches {
		for key := range b.conversations {
			merged[key] = new(Conversation)
		}
	}
	stored, err := tx.Conversations(slices.Collect(maps.Keys(merged)))
	for _, known := range stored {
		*merged[known.Key] = known
	}
	for _, b := range batches {
		for key, news := range b.conversations {
			merged[key].learn(news)
		}
	}
	projects := map[string]string{"": ""}
	for _, c := range merged {
		if c.Project != "" {
			continue
		}
		if _, known := projects[c.Cwd]; !known {
			projects[c.Cwd] = l.ProjectOf(c.Cwd)
		}
		c.Project = projects[c.Cwd]
	}
	return merged, err
}
