//go:build amd64 || arm64

package store

import (
	"path/filepath"
	"reflect"
	"testing"
)

// If the library renamed it, the link would silently give this package one of its own.
func TestTheAllocatorIsSQLites(t *testing.T) {
	history, err := OpenSQLiteHistory(t.Context(), filepath.Join(t.TempDir(), "history.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer history.Close()
	allocatorMu.Lock()
	unused := reflect.ValueOf(&allocator).Elem().IsZero()
	allocatorMu.Unlock()
	if err := history.Shrink(t.Context()); unused || err != nil {
		t.Errorf("unused: %t, %v", unused, err)
	}
}
