// Package setup holds the commands that put deckd on a machine and take it off again.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/drivers/agent/connect"
	"deckd/drivers/program"
)

const startByHand = "Start deckd with `deckctl daemon start`; put that in your login script to have it at each login."

type options struct {
	consent
	noService, undo, linger bool
	switches                []string
	postures                map[string]bool // those that the command line turns on or off

	home *install.Home
	// served says that the service works here, and fresh that this run installs it for the first time.
	served, fresh bool
}

// New makes `setup`.
func New(env *cli.Env) *cobra.Command {
	o := options{consent: consent{Env: env}, postures: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Connect your agents, and start deckd at login",
		Long: `Add deckd's hooks to the installed agents, and start deckd at login.

It shows its plan and asks first. Run it again after you update an agent or deckd.`,
		Example: `  deckctl setup
  deckctl setup --yes --no-service
  deckctl setup --undo`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.noService, "no-service", false, "leave the start at login as it is")
	cmd.Flags().BoolVar(&o.linger, "linger", false, "keep deckd running after you log out (systemd)")
	cmd.Flags().BoolVar(&o.undo, "undo", false, "take back what setup did")
	for _, agent := range new(install.Home).Agents() {
		for _, s := range agent.Switches() {
			cmd.Flags().BoolFunc(s.Name, s.Help, func(value string) error {
				on, err := strconv.ParseBool(value)
				o.switches = append(o.switches, map[bool]string{false: "no-"}[on]+s.Name)
				return err
			})
		}
	}
	o.addPostureFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("linger", "no-service")
	cmd.MarkFlagsMutuallyExclusive("linger", "undo")
	return cmd
}

func (o *options) run(ctx context.Context) (err error) {
	if o.home, err = install.Find(o.Env); err != nil {
		return err
	}
	if o.undo {
		return o.runUndo(ctx)
	}
	o.choosePostures()
	var plan connect.Plan
	connected, err := o.planAgents(ctx, &plan)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if !o.noService {
		if err := o.planService(ctx, &plan); err != nil {
			return err
		}
	}
	if len(plan.Steps) == 0 {
		if len(connected) > 0 {
			o.Out.Printf("Already set up for %s; nothing to change.\n", strings.Join(connected, ", "))
		}
		o.printNotes(plan)
		return nil
	}
	if agreed, err := o.agree(plan); !agreed || err != nil {
		return err
	}
	if err := carryOut(ctx, plan); err != nil {
		return err
	}
	if o.served {
		o.Out.Printf("Done. deckd is running; see your sessions with `deckctl ls` or `deckctl web`.\n")
	} else {
		o.Out.Printf("Done.\n")
	}
	return o.offerLinger(ctx)
}

func (o *options) planAgents(ctx context.Context, plan *connect.Plan) (connected []string, err error) {
	for _, agent := range o.home.Agents() {
		if !agent.Found() {
			for _, s := range agent.Switches() {
				if slices.Contains(o.switches, s.Name) {
					plan.Notes = append(plan.Notes, fmt.Sprintf("%s was not found, so --%s does nothing.", agent.Name(), s.Name))
				}
			}
			continue
		}
		if connected = append(connected, agent.Name()); len(connected) == 1 {
			if _, err := planCopy(plan, o.home.Hook); err != nil {
				return nil, err
			}
		}
		if err := agent.Connect(ctx, plan, o.switches); err != nil {
			return nil, err
		}
	}
	if len(connected) == 0 {
		plan.Notes = append(plan.Notes, "No agent was found. Install one, such as Claude Code, Codex or opencode, then run `deckctl setup` again.")
	}
	return connected, nil
}

func planCopy(plan *connect.Plan, program program.Program) (stale bool, err error) {
	if stale, err = program.Stale(); stale && err == nil {
		plan.Add("Copy "+program.Name+" to "+program.Copy, func(context.Context) error { return program.Refresh() })
	}
	return stale, err
}

func (o *options) planService(ctx context.Context, plan *connect.Plan) error {
	service, current, err := o.home.Service, false, o.home.NoService
	if err == nil {
		err = service.Probe(ctx)
	}
	if err == nil {
		current, err = service.Current(ctx)
	}
	if err != nil && len(o.postures) > 0 {
		return fmt.Errorf("nothing was changed: there can be no service here (%w); set loopback or local in %s", err, o.home.ConfigFile())
	}
	if err != nil { // The hooks are of use without it.
		plan.Notes = append(plan.Notes, fmt.Sprintf("deckd cannot be set to start at login here: %s.", err), startByHand)
		return nil
	}
	o.served, o.fresh = true, !service.Installed()
	stale, err := planCopy(plan, o.home.Daemon)
	if err != nil {
		return err
	}
	if !current {
		plan.Add(fmt.Sprintf("Start deckd at login through %s, with %sthis shell's PATH (%s)", service.Name(), o.describePostures(), service.Path()), o.installService)
	}
	if o.linger && service.StopsAtLogout(ctx) {
		plan.Add("Keep your services running after you log out (loginctl enable-linger)", func(ctx context.Context) error { return service.Linger(ctx, true) })
	} else if o.linger && service.Name() != "systemd" {
		plan.Notes = append(plan.Notes, "--linger has no effect with "+service.Name()+": deckd ends when you log out.")
	}
	switch status, err := o.home.Status(ctx); {
	case errors.Is(err, cli.ErrNotRunning):
		plan.Add("Start deckd now", o.restart)
	case err != nil || stale || !current || status.Outdated || !o.home.Daemon.Is(status.Executable):
		plan.Add("Stop the running deckd and start it as the service; agents are not disturbed", o.restart)
	}
	return nil
}

func (o *options) installService(ctx context.Context) error {
	// The manager opens deckd's error file there before deckd can make the folder.
	if err := os.MkdirAll(o.home.State, 0o700); err != nil {
		return err
	}
	if err := o.home.Service.Install(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, startByHand)
	}
	return nil
}

func (o *options) restart(ctx context.Context) error {
	_, err := o.home.Restart(ctx)
	return err
}

// offerLinger asks apart, and --yes does not answer it: lingering affects all of the user's services.
func (o *options) offerLinger(ctx context.Context) error {
	if !o.fresh || o.linger || !o.home.Service.StopsAtLogout(ctx) {
		return nil
	}
	if o.Interactive && !o.yes {
		if agreed, _ := o.Confirm("Keep deckd, and your other systemd user services, running after you log out?"); agreed {
			return o.home.Service.Linger(ctx, true)
		}
	}
	o.Out.Printf("deckd stops when you log out; `deckctl setup --linger` keeps it running.\n")
	return nil
}

func (o *options) runUndo(ctx context.Context) error {
	var plan connect.Plan
	refusal := planHookRemoval(o.home, &plan)
	if !o.noService {
		planServiceRemoval(o.home, &plan)
	}
	return o.remove(ctx, plan, refusal)
}
