package store

import (
	"context"
	"slices"

	"deckd/actors/grant"
)

// GrantsOn implements grant.Store.
func (s *Store) GrantsOn(ctx context.Context) (on bool, err error) {
	err = s.reader.row(ctx, `SELECT EXISTS (SELECT 1 FROM grants_on)`, nil, &on)
	return on, err
}

// SetGrantsOn implements grant.Store.
func (s *Store) SetGrantsOn(ctx context.Context, on bool) error {
	return s.commit(ctx, []write{switchGrants(on)})
}

func switchGrants(on bool) write {
	if on {
		return write{query: `INSERT INTO grants_on (id) VALUES (1) ON CONFLICT (id) DO NOTHING`}
	}
	return write{query: `DELETE FROM grants_on`}
}

// Grants implements grant.Store.
func (s *Store) Grants(ctx context.Context) ([]grant.Record, error) {
	return collect(ctx, s.reader, scanDocument[grant.Record], `SELECT data FROM grants`)
}

// Grant implements grant.Store.
func (s *Store) Grant(ctx context.Context, id string) (record grant.Record, err error) {
	found, err := collect(ctx, s.reader, scanDocument[grant.Record], `SELECT data FROM grants WHERE id = ?`, id)
	if len(found) > 0 {
		record = found[0]
	}
	return record, err
}

// GrantContent implements grant.Store.
func (s *Store) GrantContent(ctx context.Context, id, name string) ([]byte, error) {
	found, err := collect(ctx, s.reader, scanOne[[]byte], `SELECT body FROM grant_contents WHERE grant_id = ? AND name = ?`, id, name)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// PutGrant implements grant.Store.
func (s *Store) PutGrant(ctx context.Context, record grant.Record, changed grant.Contents) error {
	writes, err := grantWrites(record, changed)
	if err != nil {
		return err
	}
	return s.commit(ctx, writes)
}

func grantWrites(record grant.Record, changed grant.Contents) ([]write, error) {
	data, err := encode(record)
	writes := []write{{query: `INSERT INTO grants (id, data) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET data = excluded.data`, args: []any{record.ID, data}}}
	for name, body := range changed {
		writes = append(writes, write{query: `DELETE FROM grant_contents WHERE grant_id = ? AND name = ?`, args: []any{record.ID, name}})
		if body != nil {
			writes = append(writes, write{query: `INSERT INTO grant_contents (grant_id, name, body) VALUES (?, ?, ?)`, args: []any{record.ID, name, body}})
		}
	}
	return writes, err
}

// RemoveGrant implements grant.Store.
func (s *Store) RemoveGrant(ctx context.Context, id string) error {
	return s.commit(ctx, grantRemoval(id))
}

func grantRemoval(id string) []write {
	return []write{{query: `DELETE FROM grants WHERE id = ?`, args: []any{id}}, {query: `DELETE FROM grant_contents WHERE grant_id = ?`, args: []any{id}}}
}

// grantsAsBefore keeps a restore from bringing back a grant, a token or a briefing that was taken away since the backup.
func (s *Store) grantsAsBefore(ctx context.Context, replaced Legacy) ([]write, error) {
	restored, err := s.Grants(ctx)
	writes := []write{switchGrants(replaced.grantsOn)}
	for _, record := range restored {
		at := slices.IndexFunc(replaced.grants, func(r grant.Record) bool { return r.ID == record.ID })
		if at < 0 {
			writes = append(writes, grantRemoval(record.ID)...)
			continue
		}
		kept, err := grantWrites(record.Restored(replaced.grants[at]))
		if err != nil {
			return nil, err
		}
		writes = append(writes, kept...)
	}
	return writes, err
}
