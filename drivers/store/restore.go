package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"regexp"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/grant"
)

// CopySQLite writes a database as it is at one moment to a new file. The writer goes on meanwhile.
func CopySQLite(ctx context.Context, from, to string) error {
	db, err := sql.Open("sqlite", sqliteURL(from)+"?mode=rw&_pragma=busy_timeout(5000)&_pragma=synchronous(OFF)")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, to)
	return err
}

// CheckSQLite says what is wrong with a file that should be a database of deckd's.
func CheckSQLite(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", sqliteURL(path)+"?mode=rw")
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	var ours bool
	err = db.QueryRowContext(ctx, `SELECT quick_check, EXISTS (SELECT 1 FROM sqlite_schema WHERE name IN (?, ?)) FROM pragma_quick_check LIMIT 1`,
		versionTable, historyVersionTable).Scan(&verdict, &ours)
	if err == nil && !ours {
		verdict = "it is another program's database"
	}
	if err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	return err
}

// PostgresTables lists deckd's tables, which may share their schema with others.
func PostgresTables() []string {
	tables := []string{versionTable, historyVersionTable}
	created := regexp.MustCompile(`CREATE TABLE (\w+)`)
	for _, pattern := range []string{"migrations/postgres/*", "migrations/history/postgres/*"} {
		files, _ := fs.Glob(migrations, pattern) // Embedded files cannot fail.
		for _, file := range files {
			text, _ := migrations.ReadFile(file)
			for _, match := range created.FindAllSubmatch(text, -1) {
				tables = append(tables, string(match[1]))
			}
		}
	}
	return tables
}

// Legacy is what a restored store takes over from the one that it replaces.
type Legacy struct {
	machine  string
	epoch    int64
	devices  map[string]deck.Device
	password access.Password
	grants   []grant.Record
	grantsOn bool
}

// Legacy reads what must outlive a restore.
func (s *Store) Legacy(ctx context.Context) (Legacy, error) {
	legacy := Legacy{machine: s.machine, epoch: s.epoch}
	var err error
	if legacy.devices, err = s.Devices(ctx); err == nil {
		legacy.password, err = s.Password(ctx)
	}
	if err == nil {
		legacy.grants, err = s.Grants(ctx)
	}
	if err == nil {
		legacy.grantsOn, err = s.GrantsOn(ctx)
	}
	return legacy, err
}

// BeginEpoch marks the store as restored, since it will give out event numbers that have been given out before.
// The epoch is the time, so that it is new even if the last one is unknown.
func (s *Store) BeginEpoch(ctx context.Context, replaced Legacy) error {
	now := time.Now()
	s.epoch, s.restoredAt = max(s.epoch+1, replaced.epoch+1, now.Unix()), now.UnixMilli()
	writes := []write{{query: `UPDATE local_machine SET epoch = ?, restored_at = ?`, args: []any{s.epoch, s.restoredAt}}, switchGrants(false)}
	if replaced.machine == s.machine {
		kept, err := s.accessAsBefore(ctx, replaced)
		if err != nil {
			return err
		}
		grants, err := s.grantsAsBefore(ctx, replaced)
		if err != nil {
			return err
		}
		writes = append(append(writes, kept...), grants...)
	}
	return s.commit(ctx, writes)
}

// RestoredAt is when the store last came back from a backup, or 1970.
func (s *Store) RestoredAt() time.Time { return time.UnixMilli(s.restoredAt) }
