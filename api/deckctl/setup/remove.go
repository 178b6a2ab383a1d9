package setup

import (
	"context"
	"errors"

	"deckd/api/deckctl/install"
	"deckd/drivers/agent/connect"
	"deckd/drivers/program"
	"deckd/drivers/safefile"
)

// remove carries out what can be removed, and fails afterwards if something could not be.
func (c *consent) remove(ctx context.Context, plan connect.Plan, refusal error) error {
	if len(plan.Steps) == 0 {
		if refusal == nil {
			c.Out.Printf("Nothing to remove.\n")
		}
		return refusal
	}
	if agreed, err := c.agree(plan); !agreed || err != nil {
		return errors.Join(refusal, err)
	}
	if err := errors.Join(refusal, carryOut(ctx, plan)); err != nil {
		return err
	}
	c.Out.Printf("Done.\n")
	return nil
}

// planHookRemoval plans all that can be removed, and returns why the rest cannot.
// Hooks that stay behind are silent once their program is gone.
func planHookRemoval(home *install.Home, plan *connect.Plan) (refusal error) {
	for _, agent := range home.Agents() {
		refusal = errors.Join(refusal, agent.Disconnect(plan))
	}
	planCopyRemoval(plan, home.Hook)
	return refusal
}

func planServiceRemoval(home *install.Home, plan *connect.Plan) {
	service := home.Service
	if home.HasService() {
		plan.Add("Stop deckd and remove its "+service.Name()+" service ("+service.Path()+")", func(ctx context.Context) error {
			if err := home.Stop(ctx); err != nil {
				return err
			}
			return service.Remove(ctx)
		})
	}
	planCopyRemoval(plan, home.Daemon)
	if service != nil && service.Lingered() {
		plan.Add("End your services at logout again (loginctl disable-linger)", func(ctx context.Context) error { return service.Linger(ctx, false) })
	}
}

func planCopyRemoval(plan *connect.Plan, program program.Program) {
	if safefile.Exists(program.Copy) {
		plan.Add("Delete "+program.Copy, func(context.Context) error { return program.Remove() })
	}
}
