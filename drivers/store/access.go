package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"deckd/actors/deck"
)

// Devices returns every device under the hash of its token.
func (s *Store) Devices(ctx context.Context) (map[string]deck.Device, error) {
	byHash := map[string]deck.Device{}
	_, err := collect(ctx, s.reader, func(rows *sql.Rows) (device deck.Device, err error) {
		var hash string
		err = rows.Scan(&hash, document{&device})
		byHash[hash] = device
		return device, err
	}, `SELECT token_hash, data FROM devices`)
	return byHash, err
}

// AddDevice stores a device.
func (s *Store) AddDevice(ctx context.Context, device deck.Device, tokenHash string) error {
	data, err := encode(device)
	if err != nil {
		return err
	}
	return s.writer.exec(ctx, `INSERT INTO devices (id, token_hash, data) VALUES (?, ?, ?)`, device.ID, tokenHash, data)
}

// RemoveDevice forgets a device.
func (s *Store) RemoveDevice(ctx context.Context, id string) error {
	return s.writer.exec(ctx, `DELETE FROM devices WHERE id = ?`, id)
}

// Audit returns the newest entries that are older than the one named, oldest first.
func (s *Store) Audit(ctx context.Context, before string, limit int) ([]deck.AuditEntry, error) {
	const afterEveryID = "~"
	entries, err := collect(ctx, s.reader, scanDocument[deck.AuditEntry],
		`SELECT data FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?`, cmp.Or(plain(before), afterEveryID), limit)
	slices.Reverse(entries)
	return entries, err
}
