// Package install knows the parts that deckd has on this machine: its programs' stable copies,
// its service and its running process.
package install

import (
	"path/filepath"
	"runtime"

	"deckd/api/deckctl/cli"
	"deckd/config/paths"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/registry"
	"deckd/drivers/program"
	"deckd/drivers/service"
)

// Home is one deckd home's installation.
type Home struct {
	paths.Paths
	Hook, Daemon program.Program
	// Service is nil, and NoService says why, where there is no user's folder to keep one in.
	Service   *service.Service
	NoService error
	// Postures are at first those of the installed service, so that a later setup keeps them.
	Postures []string

	env *cli.Env
}

// Find looks at the home that the environment names.
func Find(env *cli.Env) (*Home, error) {
	folders, err := env.Paths()
	if err != nil {
		return nil, err
	}
	h := &Home{Paths: folders, env: env}
	h.Hook, h.Daemon = program.In(h.Data, "deckhook"), program.In(h.Data, "deckd")
	if h.SetPostures(nil); h.Service != nil {
		h.SetPostures(h.Service.Baked())
	}
	return h, nil
}

// SetPostures chooses what the service is to be installed with.
func (h *Home) SetPostures(postures []string) {
	h.Postures = postures
	spec := service.Spec{Program: h.Daemon.Copy, Env: h.environment(), Data: h.Data, Errors: h.ErrorFile()}
	if h.Service, h.NoService = service.New(runtime.GOOS, spec); h.NoService != nil {
		h.Service = nil
	}
}

func (h *Home) environment() []service.Variable {
	return service.WithPostures(service.Environment(), h.Postures)
}

// HasService reports whether a service is installed for this home.
func (h *Home) HasService() bool { return h.Service != nil && h.Service.Installed() }

// ErrorFile gets the standard error of a deckd in the background.
func (h *Home) ErrorFile() string { return filepath.Join(h.State, "deckd.err") }

// Agents lists the setup of each coding agent that deckd knows.
func (h *Home) Agents() (agents []connect.Agent) {
	for _, kind := range registry.All {
		if kind.Setup != nil {
			agents = append(agents, kind.Setup(connect.Home{Paths: h.Paths, Hook: h.Hook.Copy}))
		}
	}
	return agents
}
