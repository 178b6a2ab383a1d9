package hardware

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type otaOptions struct {
	*cli.Env
	deck.Firmware
	file         string
	cancel, json bool
}

func newOTA(env *cli.Env) *cobra.Command {
	o := &otaOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "ota NAME",
		Short: "Update the firmware of a board on Wi-Fi",
		Long:  "It returns once the board runs the new version. The update goes on without deckctl; with no flag, this follows it again.",
		Example: `  deckctl devices ota shelf --firmware .pio/build/esp32/firmware.bin --version 1.3.0
  deckctl devices ota shelf --cancel`,
	}
	cli.TextFlag(cmd, &o.file, "firmware", "the app's image, `FILE`")
	cli.TextFlag(cmd, &o.Version, "version", "the `VERSION` that the board will report with it")
	cli.TextFlag(cmd, &o.Board, "board", "the `KIND` of board that it was built for, if not the type that the board reports")
	cmd.Flags().BoolVar(&o.cancel, "cancel", false, "drop the update that is under way")
	cli.JSONFlag(cmd, &o.json)
	return named(env, cmd, o.run)
}

func (o *otaOptions) run(ctx context.Context, ref ops.DeviceRef) (err error) {
	var update deck.BoardUpdate
	defer o.Err.ClearProgress()
	switch {
	case (o.file == "") != (o.Version == ""):
		return cli.Usagef("--firmware and --version go together")
	case o.cancel && o.file != "":
		return cli.Usagef("give either --firmware or --cancel")
	case o.cancel:
		if update, err = cli.Call(ctx, o.Env, ops.CancelBoardUpdate, ref); err != nil {
			return err
		}
		return o.tell(update, "Cancelled the update of %s to %s.\n", ref)
	case o.file != "":
		update, err = o.upload(ctx, ref)
	default:
		update, err = cli.Call(ctx, o.Env, ops.GetBoardUpdate, ref)
	}
	if err == nil {
		update, err = o.follow(ctx, ref, update)
	}
	switch {
	case err != nil:
		return err
	case update.State != deck.UpdateDone:
		return fmt.Errorf("the update to %s ended as %s: %s", update.Version, strings.ReplaceAll(string(update.State), "_", " "), update.Error)
	}
	return o.tell(update, "%s runs %s.\n", ref)
}

func (o *otaOptions) tell(update deck.BoardUpdate, format string, ref ops.DeviceRef) error {
	if o.Err.ClearProgress(); o.json {
		return o.Out.JSON(update)
	}
	o.Out.Printf(format, ref.ID, update.Version)
	return nil
}

func (o *otaOptions) upload(ctx context.Context, ref ops.DeviceRef) (update deck.BoardUpdate, err error) {
	file, err := os.Open(o.file)
	if err != nil {
		return update, err
	}
	defer file.Close()
	image, err := io.ReadAll(io.LimitReader(file, deck.MaxFirmwareBytes+1)) // deckd words the refusal.
	if err != nil {
		return update, err
	}
	o.Size, o.SHA256 = int64(len(image)), fmt.Sprintf("%x", sha256.Sum256(image))
	update, err = cli.Call(ctx, o.Env, ops.StartBoardUpdate, ops.NewUpdate{DeviceRef: ref, Firmware: o.Firmware})
	for err == nil && update.State == deck.UpdateUploading {
		part := image[update.Received:min(update.Received+deck.MaxPartBytes, o.Size)]
		update, err = cli.Call(ctx, o.Env, ops.SendBoardUpdate, ops.UpdatePart{DeviceRef: ref, Update: update.ID, Offset: update.Received, Bytes: part})
	}
	return update, err
}

func (o *otaOptions) follow(ctx context.Context, ref ops.DeviceRef, update deck.BoardUpdate) (deck.BoardUpdate, error) {
	for !update.State.Final() {
		work := string(update.State)
		if update.State == deck.UpdateOffered {
			work = "waiting for the board on Wi-Fi"
		}
		if o.Err.Terminal() {
			o.Err.Progress(work, (update.Size*int64(update.Percent)+99)/100, update.Size)
		}
		if !deck.Sleep(ctx, 100*time.Millisecond) {
			return update, ctx.Err()
		}
		next, err := cli.Call(ctx, o.Env, ops.GetBoardUpdate, ref)
		if err != nil {
			return update, err
		}
		if next.ID != update.ID {
			return update, fmt.Errorf("an update to %s has taken this one's place", next.Version)
		}
		update = next
	}
	return update, nil
}
