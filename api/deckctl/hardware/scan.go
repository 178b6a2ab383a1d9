package hardware

import (
	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newScan(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "scan KIND",
		Short:             "Look once for hardware of a kind; nothing is added",
		Example:           "  deckctl devices scan serial",
		Args:              cli.Args("KIND"),
		ValidArgsFunction: completeKind,
		RunE: func(cmd *cobra.Command, args []string) error {
			kind, err := kindOf(args[0])
			if err != nil {
				return err
			}
			found, err := cli.Call(cmd.Context(), env, ops.ScanHardware, ops.HardwareScan{Kind: kind})
			if done, err := cli.Listed(env, asJSON, found, err, "No "+string(kind)+" device was found."); done {
				return err
			}
			rows := make([][]screen.Styled, len(found))
			for i, device := range found {
				rows[i] = []screen.Styled{{Text: device.Address}, {Text: device.Label}, {Text: device.Added}}
			}
			env.Out.Table([]screen.Column{{Header: "ADDRESS"}, {Header: "WHAT", Min: 12}, {Header: "ADDED AS"}}, rows)
			env.Note("`deckctl devices add %s ADDRESS` adds one.", kind)
			return nil
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}
