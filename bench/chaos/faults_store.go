//go:build linux

package main

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	_ "modernc.org/sqlite" // Registers the driver.

	"deckd/bench/lab"
)

// inStore works on deckd's database as another program would.
func (r *rig) inStore(work func(*sql.Conn) error) error {
	db, err := sql.Open("sqlite", "file:"+r.Paths.Database()+"?_pragma=busy_timeout(60000)")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(r.ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return work(conn)
}

// lockStore holds the writer's lock, one time in ten until deckd's own wait for it has failed.
func (r *rig) lockStore(dice *rand.Rand) error {
	return r.inStore(func(conn *sql.Conn) error {
		if _, err := conn.ExecContext(r.ctx, "BEGIN IMMEDIATE"); err != nil {
			return err
		}
		err := r.outlast(dice)
		if err == nil && dice.IntN(10) == 0 && !r.brief {
			err = r.await(r.storeFails)
		}
		_, unlocked := conn.ExecContext(r.ctx, "ROLLBACK")
		return errors.Join(err, unlocked)
	})
}

func (r *rig) storeFails() error {
	problem, err := r.problem("store_failing")
	return cmp.Or(err, lab.Unless(problem.Count > 0, "deckd does not say that its store fails"))
}

func (r *rig) fillDisk(*rand.Rand) error { return r.onFullDisk(r.awaitHook) }

// killOnFullDisk leaves events nowhere to go, so that only a gap can tell of them.
func (r *rig) killOnFullDisk(*rand.Rand) error {
	if err := r.onFullDisk(func() error {
		r.deckd.Kill()
		return errors.Join(r.awaitHook(), r.awaitHook(), r.awaitHook())
	}); err != nil {
		return err
	}
	return r.startDeckd()
}

// onFullDisk shrinks deckd's disk and takes the rest, and does something once deckd says that it cannot write.
func (r *rig) onFullDisk(do func() error) (err error) {
	// Else the log would have room of its own for a long while.
	if err := r.inStore(func(conn *sql.Conn) error {
		_, err := conn.ExecContext(r.ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	}); err != nil {
		return err
	}
	ballast, err := os.Create(filepath.Join(r.Paths.State, "ballast"))
	if err != nil {
		return err
	}
	r.ledger.disk.Add(1)
	defer r.ledger.disk.Add(1)
	defer func() { err = errors.Join(err, r.resize(diskBytes), ballast.Close(), os.Remove(ballast.Name())) }()
	if err := r.await(func() error {
		var disk syscall.Statfs_t
		if err := syscall.Statfs(r.Paths.State, &disk); err != nil {
			return err
		}
		return r.resize(int64(disk.Blocks-disk.Bfree)*disk.Bsize + 256<<10)
	}); err != nil {
		return err
	}
	if err := r.await(func() error {
		for page, err := make([]byte, pageSize), error(nil); err == nil; {
			_, err = ballast.Write(page)
		}
		return r.storeFails()
	}); err != nil {
		return err
	}
	return do()
}

func (r *rig) resize(size int64) error {
	return syscall.Mount("", r.Paths.State, "", syscall.MS_REMOUNT, fmt.Sprint("size=", size))
}

const pageSize = 4 << 10

var damages = []struct {
	name string
	do   func(*rand.Rand, []byte) []byte
}{
	{"its header is overwritten", func(dice *rand.Rand, file []byte) []byte { garble(dice, file[:100]); return file }},
	{"it is cut short", func(dice *rand.Rand, file []byte) []byte { return file[:pageSize+dice.IntN(len(file)/2)] }},
	{"its schema is overwritten", func(dice *rand.Rand, file []byte) []byte { garble(dice, file[100:pageSize]); return file }},
	{"its later half is overwritten", func(dice *rand.Rand, file []byte) []byte { garble(dice, file[len(file)/2:]); return file }},
}

func garble(dice *rand.Rand, part []byte) {
	for i := range part {
		part[i] = byte(dice.Uint32())
	}
}

// damageStore spoils the file of a stopped deckd, which must refuse it untouched, and restores a backup.
// The load rests from the backup to the stop, since a restore rightly lacks what came between. Afterwards hooks spool.
func (r *rig) damageStore(dice *rand.Rand) error {
	r.lingering.Wait()
	backup := filepath.Join(r.Dir, "backup.tar.gz")
	r.working.Lock()
	err := r.await(r.spoolEmpty)
	if err == nil {
		err = r.deckctl("backup", "--force", backup)
	}
	if err == nil {
		err = r.deckd.Stop()
	}
	if r.working.Unlock(); err != nil {
		return err
	}
	file, err := os.ReadFile(r.Paths.Database())
	if err != nil {
		return err
	}
	damage := damages[dice.IntN(len(damages))]
	file = damage.do(dice, file)
	if err := os.WriteFile(r.Paths.Database(), file, 0o600); err != nil {
		return err
	}
	if err := r.refuses(file); err != nil {
		return fmt.Errorf("a store of which %s: %w", damage.name, err)
	}
	if err := r.deckctl("backup", "--restore", backup); err != nil {
		return err
	}
	replaced, _ := filepath.Glob(filepath.Join(r.Paths.State, "replaced-*")) // The pattern is sound.
	for _, folder := range replaced {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return errors.Join(err, r.startDeckd())
}

func (r *rig) refuses(damaged []byte) error {
	deckd, err := lab.Start(r.Command("deckd"))
	if err != nil {
		return err
	}
	defer deckd.Kill()
	if err := r.await(func() error {
		return lab.Unless(deckd.Exited() || strings.Contains(deckd.Stdout(), "ready"), "deckd neither starts nor ends")
	}); err != nil {
		return err
	}
	deckd.Kill()
	result, _ := deckd.Wait() // It has ended.
	if result.Code != 1 || !strings.Contains(result.Stderr, "is damaged") || !strings.Contains(result.Stderr, "--restore") {
		return fmt.Errorf("deckd does not name the damage and the way out: %s", result)
	}
	after, err := os.ReadFile(r.Paths.Database())
	return cmp.Or(err, lab.Unless(bytes.Equal(after, damaged), "deckd has changed the file"))
}

func (r *rig) deckctl(args ...string) error {
	command := r.Command("deckctl", args...)
	command.WaitDelay = time.Second
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("deckctl %q: %w: %s", args, err, output)
	}
	return nil
}
