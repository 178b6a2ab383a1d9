package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"deckd/actors/access"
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

// ChangeDevices stores some devices, each in place of any with its id, and removes others.
func (s *Store) ChangeDevices(ctx context.Context, put map[string]deck.Device, remove []string) error {
	writes, err := deviceWrites(put, remove)
	if err != nil {
		return err
	}
	return s.commit(ctx, writes)
}

func deviceWrites(put map[string]deck.Device, remove []string) (writes []write, err error) {
	for _, id := range remove {
		writes = append(writes, write{query: `DELETE FROM devices WHERE id = ?`, args: []any{id}})
	}
	for tokenHash, device := range put {
		data, err := encode(device)
		if err != nil {
			return nil, err
		}
		writes = append(writes, write{query: `INSERT INTO devices (id, token_hash, data) VALUES (?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET token_hash = excluded.token_hash, data = excluded.data`, args: []any{device.ID, tokenHash, data}})
	}
	return writes, nil
}

// Password returns the password's hash, or the zero value.
func (s *Store) Password(ctx context.Context) (access.Password, error) {
	found, err := collect(ctx, s.reader, scanDocument[access.Password], `SELECT data FROM password`)
	if len(found) == 0 {
		return access.Password{}, err
	}
	return found[0], err
}

// SetPassword replaces the password's hash; the zero value removes it.
func (s *Store) SetPassword(ctx context.Context, password access.Password) error {
	writes, err := passwordWrites(password)
	if err != nil {
		return err
	}
	return s.commit(ctx, writes)
}

func passwordWrites(password access.Password) ([]write, error) {
	writes := []write{{query: `DELETE FROM password`}}
	if !password.Set {
		return writes, nil
	}
	data, err := encode(password)
	return append(writes, write{query: `INSERT INTO password (data) VALUES (?)`, args: []any{data}}), err
}

// accessAsBefore gives a restored store the ways in of the one that it replaces, so that no revoked device,
// old token, wider scope or old password comes back.
func (s *Store) accessAsBefore(ctx context.Context, replaced Legacy) ([]write, error) {
	restored, err := s.Devices(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, device := range restored {
		ids = append(ids, device.ID)
	}
	devices, err := deviceWrites(replaced.devices, ids)
	if err != nil {
		return nil, err
	}
	password, err := passwordWrites(replaced.password)
	return append(devices, password...), err
}

// Audit returns the newest entries that are older than the one named, oldest first.
func (s *Store) Audit(ctx context.Context, before string, limit int) ([]deck.AuditEntry, error) {
	const afterEveryID = "~"
	entries, err := collect(ctx, s.reader, scanDocument[deck.AuditEntry],
		`SELECT data FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?`, cmp.Or(plain(before), afterEveryID), limit)
	slices.Reverse(entries)
	return entries, err
}
