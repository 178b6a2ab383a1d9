// Package install knows the parts that deckd has on this machine: its programs' stable copies,
// its service and its running process.
package install

import (
	"context"
	"path/filepath"
	"runtime"

	"deckd/api/deckctl/cli"
	"deckd/config/paths"
	"deckd/drivers/service"
)

// Home is one deckd home's installation.
type Home struct {
	paths.Paths
	Hook, Daemon Program
	// Service is nil, and NoService says why, where there is no user's folder to keep one in.
	Service   *service.Service
	NoService error

	env *cli.Env
}

// Find looks at the home that the environment names.
func Find(env *cli.Env) (*Home, error) {
	folders, err := env.Paths()
	if err != nil {
		return nil, err
	}
	h := &Home{Paths: folders, env: env}
	h.Hook, h.Daemon = h.program("deckhook"), h.program("deckd")
	spec := service.Spec{Program: h.Daemon.Copy, Env: service.Environment(), Data: h.Data, Errors: h.ErrorFile()}
	if h.Service, h.NoService = service.New(runtime.GOOS, spec); h.NoService != nil {
		h.Service = nil
	}
	return h, nil
}

// HasService reports whether a service is installed for this home.
func (h *Home) HasService() bool { return h.Service != nil && h.Service.Installed() }

// ErrorFile gets the standard error of a deckd in the background.
func (h *Home) ErrorFile() string { return filepath.Join(h.State, "deckd.err") }

// Step is one change, which a person can read before it is made.
type Step struct {
	Says string
	Do   func(ctx context.Context) error
}

// Plan is a list of changes, with what a person should know about them.
type Plan struct {
	Steps []Step
	Notes []string
}

// Add appends a step.
func (p *Plan) Add(says string, do func(ctx context.Context) error) {
	p.Steps = append(p.Steps, Step{says, do})
}

// Level says how much a finding matters.
type Level string

// The levels. Only a fault keeps deckd from doing its job.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Finding is the result of one of doctor's checks.
type Finding struct {
	Code  string `json:"code"`
	Level Level  `json:"level"`
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
	// Private holds paths and the words of errors. It is left out of JSON, which goes into bug reports.
	Private string `json:"-"`
}
