package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
)

// job stands in for a test, so that this program can use the lab. It has the methods that the lab calls.
type job struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
	err      error
}

// attempt runs work and then its cleanups, and returns how they failed.
func attempt(ctx context.Context, work func(testing.TB)) error {
	ctx, cancel := context.WithCancel(ctx)
	j := &job{ctx: ctx}
	apart(func() { work(j) })
	cancel()
	for _, cleanup := range slices.Backward(j.cleanups) {
		apart(cleanup)
	}
	return j.err
}

// apart gives Fatal a goroutine to end.
func apart(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	<-done
}

func (j *job) Helper()                           {}
func (j *job) Context() context.Context          { return j.ctx }
func (j *job) Cleanup(cleanup func())            { j.cleanups = append(j.cleanups, cleanup) }
func (j *job) Failed() bool                      { return j.err != nil }
func (j *job) Error(args ...any)                 { j.err = errors.Join(j.err, errors.New(fmt.Sprint(args...))) }
func (j *job) Errorf(format string, args ...any) { j.Error(fmt.Sprintf(format, args...)) }
func (j *job) Fatalf(format string, args ...any) { j.Fatal(fmt.Sprintf(format, args...)) }
func (j *job) Skipf(format string, args ...any)  { j.Fatalf(format, args...) }

// Logf is called only to explain a failure.
func (j *job) Logf(format string, args ...any) { j.Errorf(format, args...) }

func (j *job) Fatal(args ...any) {
	j.Error(args...)
	runtime.Goexit()
}
