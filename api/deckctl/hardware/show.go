package hardware

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newTest(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Show a sample board on a device for a few seconds",
		Long:  "Show a sample board on a device for a few seconds. A press on the sample answers nothing, and `deckctl devices` names it.",
	}
	cli.JSONFlag(cmd, &asJSON)
	return named(env, cmd, func(ctx context.Context, ref ops.DeviceRef) error {
		device, err := cli.Call(ctx, env, ops.TestHardware, ref)
		return report(env, asJSON, device, err, "Sent a sample board to "+device.Name+". It stays for a few seconds.")
	})
}

func newPreview(env *cli.Env) *cobra.Command {
	var file string
	var force, asJSON bool
	cmd := &cobra.Command{
		Use:     "preview NAME -o FILE.png",
		Short:   "Save a picture of what a device shows, or would show",
		Example: "  deckctl devices preview pixoo -o pixoo.png",
	}
	cli.TextFlag(cmd, &file, "output -o", "write the PNG to `FILE`")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	cli.JSONFlag(cmd, &asJSON)
	return named(env, cmd, func(ctx context.Context, ref ops.DeviceRef) error {
		if file == "" {
			return cli.Usagef("give -o FILE.png")
		}
		target, err := env.NewTarget(file, force)
		if err != nil {
			return err
		}
		picture, err := cli.Download(ctx, env, ops.PreviewHardware, ref)
		if err != nil {
			return err
		}
		defer picture.Close()
		size, err := target.Save(ctx, func(_ context.Context, draft io.Writer) error {
			_, err := io.Copy(draft, picture)
			return err
		})
		switch {
		case err != nil:
			return err
		case asJSON:
			return env.Out.JSON(map[string]any{"path": target.Path, "bytes": size})
		}
		env.Out.Printf("Wrote %s.\n", screen.Line(target.Path))
		return nil
	})
}
