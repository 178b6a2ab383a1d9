package store

import (
	"context"
	"database/sql"
	"errors"

	"deckd/actors/deck"
	"deckd/actors/projects"
)

// The workspace table holds lists, each under a topic and, if it is a conversation's, that one's id.

func getList[T any](ctx context.Context, s *Store, topic deck.Topic, session string) ([]T, error) {
	list := []T{}
	err := s.reader.row(ctx, `SELECT data FROM workspace WHERE machine = ? AND topic = ? AND session = ?`, []any{s.machine, string(topic), plain(session)}, document{&list})
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return list, err
}

func setList[T any](ctx context.Context, s *Store, topic deck.Topic, session string, list []T) error {
	ctx = s.unwatched(ctx)
	if len(list) == 0 {
		return s.writer.exec(ctx, `DELETE FROM workspace WHERE machine = ? AND topic = ? AND session = ?`, s.machine, string(topic), plain(session))
	}
	data, err := encode(list)
	if err != nil {
		return err
	}
	return s.writer.exec(ctx, `INSERT INTO workspace (machine, topic, session, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (machine, topic, session) DO UPDATE SET data = excluded.data`, s.machine, string(topic), plain(session), data)
}

// Tags implements catalog.Store.
func (s *Store) Tags(ctx context.Context) (map[string][]string, error) {
	var session string
	var tags []string
	all := map[string][]string{}
	return all, each(ctx, s.reader, `SELECT session, data FROM workspace WHERE machine = ? AND topic = ?`,
		[]any{s.machine, string(deck.TagsTopic)}, []any{&session, document{&tags}}, func() bool {
			all[session], tags = tags, nil
			return true
		})
}

// SetTags implements catalog.Store.
func (s *Store) SetTags(ctx context.Context, session string, tags []string) error {
	return setList(ctx, s, deck.TagsTopic, session, tags)
}

// GivenName implements catalog.Store.
func (s *Store) GivenName(ctx context.Context, session string) (string, error) {
	var state struct {
		Name string `json:"name"`
	}
	err := s.reader.row(ctx, `SELECT state FROM sessions WHERE machine = ? AND id = ?`, []any{s.machine, plain(session)}, document{&state})
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return state.Name, err
}

// GivenNames implements catalog.Store. Its condition is that of the index sessions_named, so no state is read.
func (s *Store) GivenNames(ctx context.Context) (map[string]string, error) {
	var session, name string
	all := map[string]string{}
	return all, each(ctx, s.reader, `SELECT id, title FROM sessions WHERE machine = ? AND ended_at IS NOT NULL AND state LIKE '%"name":%'`,
		[]any{s.machine}, []any{&session, &name}, func() bool {
			all[session] = name
			return true
		})
}

// Offers implements projects.Store.
func (s *Store) Offers(ctx context.Context, session string) ([]projects.Offer, error) {
	return getList[projects.Offer](ctx, s, deck.OffersTopic, session)
}

// SetOffers implements projects.Store.
func (s *Store) SetOffers(ctx context.Context, session string, offers []projects.Offer) error {
	return setList(ctx, s, deck.OffersTopic, session, offers)
}

// Macros implements macro.Store.
func (s *Store) Macros(ctx context.Context) ([]deck.Macro, error) {
	return getList[deck.Macro](ctx, s, deck.MacrosTopic, "")
}

// SetMacros implements macro.Store.
func (s *Store) SetMacros(ctx context.Context, macros []deck.Macro) error {
	return setList(ctx, s, deck.MacrosTopic, "", macros)
}

// Servers implements macro.Store.
func (s *Store) Servers(ctx context.Context) ([]deck.DevServer, error) {
	return getList[deck.DevServer](ctx, s, deck.ServersTopic, "")
}

// SetServers implements macro.Store.
func (s *Store) SetServers(ctx context.Context, servers []deck.DevServer) error {
	return setList(ctx, s, deck.ServersTopic, "", servers)
}
