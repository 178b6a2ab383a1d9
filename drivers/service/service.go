// Package service starts deckd at login, through systemd, launchd or Task Scheduler.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

// Spec says what the service runs.
type Spec struct {
	Program string     // deckd, at its stable path
	Env     []Variable // see Environment
	Data    string     // a private folder for the service's own files
	Errors  string     // the file that gets deckd's standard error
}

// marker is in the service's definition, and tells which deckd home it serves.
func (s Spec) marker() string { return "Written by deckctl setup for home " + deck.Digest(s.Program) }

type file struct {
	path    string
	content []byte // nil: the file must not exist
	mode    fs.FileMode
}

// Manager is a system's way of starting a user's programs.
type Manager interface {
	Name() string
	// Probe says why the manager cannot be used, if it cannot.
	Probe(ctx context.Context) error
	// Enabled reports whether the service will start at login.
	Enabled(ctx context.Context) bool
	// Start does not wait for deckd to serve, and is harmless when it runs.
	Start(ctx context.Context) error
	// Stop ends deckd and none of the processes that it started.
	Stop(ctx context.Context) error

	// paths lists the service's files; the first holds the marker.
	paths() []string
	files() ([]file, error)
	enable(ctx context.Context) error
	disable(ctx context.Context) error
}

// Service is deckd's entry with a manager. A user has one, which serves one deckd home.
type Service struct {
	Manager
	spec Spec
}

// New returns the service for a system, named as in runtime.GOOS.
func New(system string, spec Spec) (*Service, error) {
	home, err := os.UserHomeDir()
	switch system {
	case "darwin":
		return &Service{launchd{spec, home}, spec}, err
	case "windows":
		manager, err := newTaskScheduler(spec)
		return &Service{manager, spec}, err
	}
	return &Service{systemd{spec, home}, spec}, err
}

// Path is the service's definition.
func (s *Service) Path() string { return s.paths()[0] }

// Installed reports whether this home has the service.
func (s *Service) Installed() bool {
	content, _ := os.ReadFile(s.Path())
	return bytes.Contains(content, []byte(s.spec.marker()))
}

// Current reports whether Install would change nothing, or says why it would refuse.
func (s *Service) Current(ctx context.Context) (bool, error) {
	files, err := s.ownFiles()
	if err != nil {
		return false, err
	}
	for _, f := range files {
		if f.content == nil && safefile.Exists(f.path) || f.content != nil && !safefile.Holds(f.path, f.content, f.mode) {
			return false, nil
		}
	}
	return s.Enabled(ctx), nil
}

func (s *Service) ownFiles() ([]file, error) {
	if safefile.Exists(s.Path()) && !s.Installed() {
		return nil, fmt.Errorf("%s serves another deckd home, or was written by hand", s.Path())
	}
	return s.files()
}

// Install writes the service and has it start at login. It does not start it now.
// A first install that fails leaves nothing behind.
func (s *Service) Install(ctx context.Context) error {
	files, err := s.ownFiles()
	if err != nil {
		return err
	}
	first := !s.Installed()
	for _, f := range files {
		if f.content == nil {
			err = errors.Join(err, safefile.Remove(f.path))
		} else {
			err = errors.Join(err, safefile.Write(f.path, f.content, f.mode))
		}
	}
	if err == nil {
		err = s.enable(ctx)
	}
	if err != nil && first {
		return errors.Join(err, safefile.Remove(s.paths()...))
	}
	return err
}

// Remove takes the service away. Without a manager to tell, deleting its files is enough.
func (s *Service) Remove(ctx context.Context) error {
	if s.Probe(ctx) == nil {
		if err := s.disable(ctx); err != nil {
			return err
		}
	}
	err := safefile.Remove(s.paths()...)
	if manager, ok := s.Manager.(systemd); ok {
		err = errors.Join(err, manager.forget(ctx))
	}
	return err
}

// run runs a manager's tool, and puts what it said into the error.
func run(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not installed", program)
	}
	if said := deck.Line(stderr.String(), 300); err != nil && said != "" {
		err = errors.New(said)
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(stdout.String()), nil
}

func do(ctx context.Context, program string, args ...string) error {
	_, err := run(ctx, program, args...)
	return err
}
