// Package spool keeps the hook payloads that deckd did not acknowledge, in one file that hooks append to.
// It uses only the standard library, since deckhook links it.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"deckd/actors/deck"
)

// MaxBytes bounds the spool. Past it an event is only counted.
const MaxBytes = 64 << 20

// The files in the spool's folder.
const (
	EventsFile = "events"
	// LostFile grows by a byte for each event that was too large or did not fit.
	LostFile = "lost"
)

// Append stores a payload.
func Append(dir string, hook deck.Hook) error {
	// A record starts a line of its own, in case a hook was killed halfway through the last one.
	record := fmt.Appendf(make([]byte, 0, len(hook.Payload)+256), "\n%s\t%s\t%d\t%d\t%d\t%s\t",
		hook.Agent, hook.ID, hook.At.UnixMicro(), hook.PID, hook.ParentPID, hook.Entrypoint)
	// In JSON a line break can only be white space.
	record = append(append(record, bytes.ReplaceAll(hook.Payload, []byte("\n"), []byte(" "))...), '\n')
	err := change(filepath.Join(dir, EventsFile), func(file *os.File, size int64) error {
		if size+int64(len(record)) > MaxBytes {
			return errors.New("the spool is full")
		}
		_, err := file.Write(record)
		return err
	})
	if err != nil {
		return errors.Join(err, CountLost(dir))
	}
	return nil
}

// CountLost records that an event is missing.
func CountLost(dir string) error {
	return change(filepath.Join(dir, LostFile), func(file *os.File, _ int64) error {
		if _, err := file.Write([]byte{0}); err == nil {
			return nil
		}
		// A full disk still lets a file grow by a hole. Two hooks at once would make the same one.
		if !TryOwn(file) {
			return errMoved
		}
		now, err := file.Stat()
		if err != nil {
			return err
		}
		return file.Truncate(now.Size() + 1)
	})
}

var errMoved = errors.New("deckd is taking the spool")

// change makes one write under a shared lock. deckd renames the file and then takes the lock
// alone, so a write either lands before deckd reads the file or goes to a new one.
func change(path string, write func(file *os.File, size int64) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	const attempts = 40 // Their pauses add up to 0.8 s. On a full disk, a hook that waits for a core may hold the lock.
	err := errMoved
	for attempt := 0; attempt < attempts && errors.Is(err, errMoved); attempt++ {
		time.Sleep(time.Duration(attempt) * time.Millisecond)
		err = changeOnce(path, write)
	}
	return err
}

func changeOnce(path string, write func(file *os.File, size int64) error) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if !tryShare(file) {
		return errMoved
	}
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(path); err != nil || !os.SameFile(opened, named) {
		return errMoved
	}
	return write(file, opened.Size())
}

// Parse reads one line of the events file.
func Parse(line []byte) (deck.Hook, bool) {
	fields := bytes.SplitN(line, []byte("\t"), 7)
	if len(fields) < 7 {
		return deck.Hook{}, false
	}
	micros, timeErr := strconv.ParseInt(string(fields[2]), 10, 64)
	pid, pidErr := strconv.Atoi(string(fields[3]))
	parent, parentErr := strconv.Atoi(string(fields[4]))
	return deck.Hook{
		Agent: string(fields[0]), ID: string(fields[1]), At: time.UnixMicro(micros), PID: pid, ParentPID: parent,
		Entrypoint: string(fields[5]), Payload: bytes.Clone(fields[6]), Local: true,
	}, errors.Join(timeErr, pidErr, parentErr) == nil
}
