package daemon

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/config/build"
)

type versionOptions struct {
	*cli.Env
	json bool
}

// NewVersion makes `version`.
func NewVersion(env *cli.Env) *cobra.Command {
	o := versionOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Show the versions of deckctl and of the running deckd",
		Args:  cli.Args(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *versionOptions) run(ctx context.Context) error {
	status, err := cli.Call(ctx, o.Env, ops.Status, ops.None{})
	if o.json {
		return o.Out.JSON(struct {
			Deckctl string `json:"deckctl"`
			Deckd   string `json:"deckd,omitempty"`
		}{build.Version, status.Version})
	}
	o.Out.Printf("deckctl %s\n", build.Version)
	switch {
	case errors.Is(err, cli.ErrNotRunning):
		o.Out.Printf("deckd is not running\n")
	case err != nil:
		o.Out.Printf("%s\n", err)
	default:
		o.Out.Printf("deckd %s\n", status.Version)
	}
	return nil
}
