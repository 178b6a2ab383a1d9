package store

import (
	"context"

	"deckd/actors/chat"
)

// Chat implements chat.Store.
func (s *Store) Chat(ctx context.Context, session string) (record chat.Record, err error) {
	err = s.reader.row(ctx, `SELECT data FROM chats WHERE machine = ? AND session = ?`, []any{s.machine, plain(session)}, document{&record})
	return record, missing(err, "chat", session)
}

// SaveChat implements chat.Store.
func (s *Store) SaveChat(ctx context.Context, record chat.Record) error {
	data, err := encode(record)
	if err != nil {
		return err
	}
	return s.writer.exec(ctx, `INSERT INTO chats (machine, session, data) VALUES (?, ?, ?)
		ON CONFLICT (machine, session) DO UPDATE SET data = excluded.data`, s.machine, record.Session, data)
}
