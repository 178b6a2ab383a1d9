package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/drivers/agent/connect"
)

// consent stands between a plan and the machine.
type consent struct {
	*cli.Env
	yes, dryRun bool
}

func (c *consent) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only show the plan")
}

// agree shows the plan and reports whether to carry it out. A refusal is an error, and a dry run is not.
func (c *consent) agree(plan connect.Plan) (bool, error) {
	c.Out.Printf("%s\n", screen.Bold.Of("The plan:"))
	for _, step := range plan.Steps {
		c.Out.Printf("  - %s\n", step.Says)
	}
	c.printNotes(plan)
	switch {
	case c.dryRun:
		c.Out.Printf("Nothing was changed: this is a dry run.\n")
		return false, nil
	case c.yes:
		return true, c.Flush()
	case !c.Interactive:
		return false, errors.New("nothing was changed: there is no terminal to ask at; add --yes to go ahead")
	}
	if agreed, _ := c.Confirm("Go ahead?"); !agreed {
		c.Note("Nothing was changed.")
		return false, cli.ErrReported
	}
	return true, nil
}

func (c *consent) printNotes(plan connect.Plan) {
	for _, note := range plan.Notes {
		c.Out.Printf("%s\n", screen.Yellow.Of(c.Out.Wrap(note, 0)))
	}
}

// carryOut stops at the first failure, since later steps build on earlier ones.
func carryOut(ctx context.Context, plan connect.Plan) error {
	for i, step := range plan.Steps {
		if err := step.Do(ctx); err != nil {
			return fmt.Errorf("%w\nThis step failed, after %d of %d were done: %s", err, i, len(plan.Steps), step.Says)
		}
	}
	return nil
}
