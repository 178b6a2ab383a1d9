// Package store keeps deckd's data in SQLite or PostgreSQL. Each query is written once, with ? for its parameters.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
)

// Store holds what deckd itself has seen and done. It is safe for concurrent use.
type Store struct {
	database
	machine    string
	epoch      int64
	restoredAt int64
	// term and secret are PostgreSQL's alone: the count of its writers so far, and what seals the replicas' messages.
	term   atomic.Int64
	secret string

	writes        atomic.Int64
	checkpointDue chan struct{}
}

func newStore() *Store { return &Store{checkpointDue: make(chan struct{}, 1)} }

func open(ctx context.Context, db database) (*Store, error) { return newStore().open(ctx, db) }

func (s *Store) open(ctx context.Context, db database) (*Store, error) {
	s.database = db
	err := s.migrate(ctx, "migrations", versionTable)
	if err == nil {
		err = s.identify(ctx)
	}
	if err != nil {
		_ = s.Close() // The first error is the cause.
		return nil, err
	}
	return s, nil
}

// identify reads this machine's random id, which the first start makes.
func (s *Store) identify(ctx context.Context) error {
	err := s.writer.row(ctx, `SELECT id, epoch, restored_at FROM local_machine`, nil, &s.machine, &s.epoch, &s.restoredAt)
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	s.machine, s.epoch = strings.ToLower(rand.Text()[:16]), 1
	return s.writer.exec(ctx, `INSERT INTO local_machine (id, epoch, replay_from) VALUES (?, ?, 0)`, s.machine, s.epoch)
}
