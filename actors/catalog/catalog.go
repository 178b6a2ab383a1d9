// Package catalog lists all agents' conversations, live and past, and keeps their tags.
package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/ledger"
	"deckd/actors/ledger/words"
)

// Store keeps tags, and knows the names that people have given.
type Store interface {
	// Tags returns each conversation's tags, sorted.
	Tags(ctx context.Context) (map[string][]string, error)
	SetTags(ctx context.Context, session string, tags []string) error
	// GivenName is empty for a session that nobody has renamed.
	GivenName(ctx context.Context, session string) (string, error)
	// GivenNames returns those of the ended sessions, by id.
	GivenNames(ctx context.Context) (map[string]string, error)
}

// Catalog is safe for concurrent use.
type Catalog struct {
	Board  *board.Board
	Ledger *ledger.Ledger
	Store  Store
	// Resolve turns any name of a conversation into its id. It may wait for the ledger.
	Resolve func(ctx context.Context, name string) (string, error)

	tagging sync.Mutex
}

// Query chooses conversations; see ops.ChatFilter.
type Query struct {
	Words, Tag, Agent, Project string
	PerProject, Offset, Limit  int
	Wait                       bool
}

// List returns a page of conversations, the most recent first.
func (c *Catalog) List(ctx context.Context, query Query) (list deck.ChatList, err error) {
	if query.Wait {
		if err := c.Ledger.AwaitText(ctx); err != nil {
			return list, err
		}
	}
	list.Scanning = !query.Wait && c.Ledger.Scanning()
	all, err := c.all(ctx)
	if err != nil {
		return list, err
	}
	sizes, uses := map[string]int{}, map[string]int{}
	for _, chat := range all {
		sizes[chat.Project]++
		for _, tag := range chat.Tags {
			uses[tag]++
		}
	}
	chosen, err := c.choose(ctx, all, query)
	if err != nil {
		return list, err
	}
	chosen = chosen[min(query.Offset, len(chosen)):]
	list.More = len(chosen) > query.Limit
	if list.Chats, err = c.describe(ctx, chosen[:min(query.Limit, len(chosen))]); err != nil {
		return list, err
	}
	list.Projects, list.Tags = []deck.ChatCount{}, []deck.ChatCount{}
	for _, chat := range list.Chats {
		if size := sizes[chat.Project]; size > 0 {
			list.Projects, sizes[chat.Project] = append(list.Projects, deck.ChatCount{Name: chat.Project, Count: size}), 0
		}
	}
	for tag, count := range uses {
		list.Tags = append(list.Tags, deck.ChatCount{Name: tag, Count: count})
	}
	slices.SortFunc(list.Tags, func(a, b deck.ChatCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return list, nil
}

// all lists every conversation in order, without what describe adds.
func (c *Catalog) all(ctx context.Context) ([]*deck.ListedChat, error) {
	heads, err := c.Ledger.Heads(ctx)
	tags, failure := c.Store.Tags(ctx)
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	live := c.live()
	all := make([]*deck.ListedChat, 0, len(heads)+len(live))
	for _, head := range heads {
		if chat := live[head.ID]; chat != nil {
			chat.Project = cmp.Or(head.Project, chat.Project)
			continue
		}
		all = append(all, &deck.ListedChat{ID: head.ID, Agent: head.Agent, Project: head.Project, State: deck.Ended, UpdatedAt: time.UnixMilli(head.UpdatedAt).UTC()})
	}
	for _, chat := range live {
		all = append(all, chat)
	}
	for _, chat := range all {
		chat.Tags = append([]string{}, tags[chat.ID]...)
	}
	slices.SortFunc(all, func(a, b *deck.ListedChat) int {
		return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), strings.Compare(a.ID, b.ID))
	})
	return all, nil
}

// live leaves out what is no conversation: a shell, a simulated agent, or an agent that has yet to name its session.
func (c *Catalog) live() map[string]*deck.ListedChat {
	live, projects := map[string]*deck.ListedChat{}, map[string]string{"": ""}
	for _, session := range c.Board.Sessions() {
		if c.Ledger.Archives[session.Agent] == nil || deck.IsStartup(session.ID) {
			continue
		}
		detail, _ := c.Board.Session(session.ID)
		dir := detail.Seat.Dir // Cwd may have come over TCP, so it is not opened.
		if _, known := projects[dir]; !known {
			projects[dir] = c.Ledger.ProjectOf(dir)
		}
		live[session.ID] = &deck.ListedChat{
			ID: session.ID, Agent: session.Agent, Title: session.Title, Project: cmp.Or(projects[dir], session.Cwd), Cwd: session.Cwd,
			State: session.State, Origin: session.Origin, UpdatedAt: session.Since,
		}
	}
	return live
}

func (c *Catalog) choose(ctx context.Context, chats []*deck.ListedChat, query Query) (_ []*deck.ListedChat, err error) {
	tag := tidy(query.Tag)
	chats = slices.DeleteFunc(chats, func(chat *deck.ListedChat) bool {
		return query.Agent != "" && chat.Agent != query.Agent || query.Project != "" && chat.Project != query.Project || tag != "" && indexOf(chat.Tags, tag) < 0
	})
	if strings.TrimSpace(query.Words) != "" {
		chats, err = c.search(ctx, chats, query)
	}
	kept := map[string]int{}
	return slices.DeleteFunc(chats, func(chat *deck.ListedChat) bool {
		kept[chat.Project]++
		return query.PerProject > 0 && kept[chat.Project] > query.PerProject && chat.State == deck.Ended
	}), err
}

// search asks the ledger for little more than the page, since each hit costs a reading.
func (c *Catalog) search(ctx context.Context, chats []*deck.ListedChat, query Query) ([]*deck.ListedChat, error) {
	var live, past []string
	for _, chat := range chats {
		if chat.State == deck.Ended {
			past = append(past, chat.ID)
		} else {
			live = append(live, chat.ID)
		}
	}
	needed := min(query.Offset, len(past)) + query.Limit + 1
	if query.PerProject > 0 {
		needed = len(past)
	}
	titles, err := c.titles(ctx)
	if err != nil {
		return nil, err
	}
	hits := map[string]deck.Hit{}
	// The live ones go apart, as the board and the ledger may order them differently.
	for _, search := range []ledger.Search{{Among: live, Limit: len(live)}, {Among: past, Limit: needed}} {
		if search.Words, search.Titles = query.Words, titles; len(search.Among) == 0 {
			continue
		}
		found, err := c.Ledger.Search(ctx, search)
		if err != nil {
			return nil, err
		}
		for _, hit := range found {
			hits[hit.ID] = hit
		}
	}
	wanted := strings.Fields(query.Words)
	return slices.DeleteFunc(chats, func(chat *deck.ListedChat) bool {
		hit, found := hits[chat.ID]
		chat.Snippet, chat.Matches = hit.Snippet, hit.Matches
		return !found && !labelled(chat, wanted)
	}), nil
}

// labelled finds a conversation by what the ledger may lack: its tags, and its title on the board.
func labelled(chat *deck.ListedChat, wanted []string) bool {
	if chat.State == deck.Ended && len(chat.Tags) == 0 {
		return false
	}
	label := words.Fold(chat.Title + "\n" + chat.Cwd + "\n" + strings.Join(chat.Tags, "\n"))
	return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(label, cmp.Or(words.Fold(word), word)) })
}

// titles returns, by id, the titles that Retitle gives.
func (c *Catalog) titles(ctx context.Context) (map[string]string, error) {
	titles, err := c.Store.GivenNames(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range c.Board.Sessions() {
		titles[session.ID] = session.Title
	}
	return titles, nil
}

// Search is the ledger's, with the titles that only deckd knows.
func (c *Catalog) Search(ctx context.Context, search ledger.Search) (hits []deck.Hit, err error) {
	if search.Words != "" {
		if search.Titles, err = c.titles(ctx); err != nil {
			return nil, err
		}
	}
	hits, err = c.Ledger.Search(ctx, search)
	for i := 0; i < len(hits) && err == nil; i++ {
		err = c.Retitle(ctx, &hits[i].Conversation)
	}
	return hits, err
}

// Retitle gives a conversation the title that the board shows, or that a person has given. An agent's own record has neither.
func (c *Catalog) Retitle(ctx context.Context, conversation *deck.Conversation) (err error) {
	live, isLive := c.Board.Session(conversation.ID)
	title := live.Title
	if !isLive {
		title, err = c.Store.GivenName(ctx, conversation.ID)
	}
	conversation.Title = cmp.Or(title, conversation.Title)
	return err
}

// describe adds titles and folders.
func (c *Catalog) describe(ctx context.Context, page []*deck.ListedChat) ([]deck.ListedChat, error) {
	ids := make([]string, len(page))
	for i, chat := range page {
		ids[i] = chat.ID
	}
	stored, err := c.Ledger.Describe(ctx, ids...)
	known := map[string]deck.Conversation{}
	for _, conversation := range stored {
		known[conversation.ID] = conversation
	}
	chats := make([]deck.ListedChat, len(page))
	for i, chat := range page {
		if err == nil && chat.State == deck.Ended {
			chat.Title, err = c.Store.GivenName(ctx, chat.ID)
		}
		chat.Title, chat.Cwd = cmp.Or(chat.Title, known[chat.ID].Title), cmp.Or(chat.Cwd, known[chat.ID].Cwd)
		chats[i] = *chat
	}
	return chats, err
}
