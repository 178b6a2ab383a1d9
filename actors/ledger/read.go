package ledger

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

const maxPageBytes = 4 << 20

// Read waits until all that the agents have written is indexed, and returns part of a conversation.
func (l *Ledger) Read(ctx context.Context, name string, offset, limit int) (page deck.ConversationPage, err error) {
	if err := l.CatchUp(ctx); err != nil {
		return page, err
	}
	conversation, err := l.find(ctx, name)
	if err != nil {
		return page, err
	}
	page = deck.ConversationPage{Conversation: conversation.view(), Offset: offset, Page: []deck.Entry{}}
	if page.Usage, err = l.Sum(ctx, deck.Selection{Session: conversation.ID}); err != nil {
		return page, err
	}
	bytes := 0
	err = l.Store.Entries(ctx, conversation.Key, offset, limit, func(e Entry) bool {
		page.Page, bytes = append(page.Page, e.Entry), bytes+len(e.Text)
		return bytes < maxPageBytes
	})
	return page, err
}

// Conversation describes one conversation. Only for a name that is not the id of an indexed one does it wait, as Read does.
func (l *Ledger) Conversation(ctx context.Context, name string) (deck.Conversation, error) {
	known, err := l.Store.Conversations(ctx, []Key{conversationKey(name)})
	if err == nil && len(known) == 1 && known[0].Entries > 0 && known[0].Cwd != "" && !known[0].CwdIsGuess {
		return known[0].view(), nil
	}
	page, err := l.Read(ctx, name, 0, 0)
	return page.Conversation, err
}

// Folders lists where the recent conversations began, the most recent first.
func (l *Ledger) Folders(ctx context.Context) (folders []string, err error) {
	const most = 500
	recent, err := l.Store.Recent(ctx, Filter{}, nil, 0, most)
	for _, c := range recent {
		folders = append(folders, c.Cwd, c.Project)
	}
	return folders, err
}

// find resolves an id, a unique prefix of one, or a title.
func (l *Ledger) find(ctx context.Context, name string) (*Conversation, error) {
	const shown = 5
	name = storable(name, deck.NameLimit)
	matches, err := l.Store.Conversations(ctx, []Key{conversationKey(name)})
	if err == nil && len(matches) == 0 {
		var keys []Key
		if keys, err = l.Store.Labelled(ctx, words.Fold(name), name); err == nil {
			matches, err = l.Store.Conversations(ctx, keys)
		}
		matches = slices.DeleteFunc(matches, func(c Conversation) bool { return !strings.HasPrefix(c.ID, name) && c.view().Title != name })
	}
	switch {
	case err != nil:
		return nil, err
	case len(matches) == 0:
		return nil, deck.Errorf(deck.NotFound, "no conversation has the id, prefix or title %q", deck.Line(name, deck.NameLimit))
	case len(matches) == 1:
		return &matches[0], nil
	}
	var ids []string
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	slices.Sort(ids)
	return nil, deck.Errorf(deck.Invalid, "%q fits several conversations; name one, such as %s",
		deck.Line(name, deck.NameLimit), strings.Join(ids[:min(len(ids), shown)], ", "))
}
