package access

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/reach"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type pairOptions struct {
	*cli.Env
	name, bundle     string
	scope            deck.Scope
	devices, seconds int
	json             bool
}

// NewPair makes `pair`.
func NewPair(env *cli.Env) *cobra.Command {
	o := pairOptions{Env: env, scope: deck.ScopeAct}
	cmd := &cobra.Command{
		Use:   "pair [NAME]",
		Short: "Let a phone in with a QR code or six digits",
		Long: `Show a QR code and a six-digit code, and report each attempt. The pairing ends when its devices
are in, its time is up, five wrong codes have come, or you press Ctrl-C.

With --json it prints the pairing on one line, at the start and after each change.`,
		Example: `  deckctl pair
  deckctl pair "kitchen tablet" --scope view
  deckctl pair -n 3 -t 300
  deckctl pair desk-panel --bundle panel.pem --scope answer`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				o.name = args[0]
			}
			if o.bundle == "" {
				return o.run(cmd.Context())
			}
			err := reach.Bundle{Env: env, Name: o.name, File: o.bundle, Scope: o.scope, JSON: o.json}.Run(cmd.Context())
			if err == nil {
				tellOfShell(env, o.scope)
			}
			return err
		},
	}
	cli.ChoiceFlag(cmd, &o.scope, "scope", browserScopes, "what the device may do")
	cmd.Flags().IntVarP(&o.devices, "devices", "n", 1, "let in `N` devices")
	cmd.Flags().IntVarP(&o.seconds, "time", "t", deck.PairingSeconds, "stay open for `SECONDS`")
	cli.TextFlag(cmd, &o.bundle, "bundle", "in place of a code, write a panel's client certificate to `FILE`: PEM, or .p12 for a browser")
	_ = cmd.MarkFlagFilename("bundle") // It fails only for a flag that is not there.
	cmd.MarkFlagsMutuallyExclusive("bundle", "devices")
	cmd.MarkFlagsMutuallyExclusive("bundle", "time")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *pairOptions) run(ctx context.Context) error {
	terms := deck.PairingTerms{Name: o.name, Scope: o.scope, Devices: o.devices, Seconds: o.seconds}
	if err := terms.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	stay, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	pairing, err := cli.Call(ctx, o.Env, ops.OpenPairing, terms)
	if err != nil {
		return err
	}
	ref := ops.PairingRef{ID: pairing.ID}
	err = o.invite(pairing)
	for err == nil && pairing.State == deck.PairingOpen {
		var next deck.Pairing
		if next, err = o.watch(stay, pairing); err == nil {
			pairing, err = next, o.report(pairing, next)
		}
	}
	if pairing.State == deck.PairingOpen { // Nobody would see its attempts.
		interrupted := stay.Err() != nil
		stop()
		closed, failure := cli.Call(ctx, o.Env, ops.ClosePairing, ref)
		if failure != nil {
			return failure
		}
		if interrupted {
			pairing, err = closed, o.report(pairing, closed)
		}
	}
	if err != nil {
		return err
	}
	return o.conclude(pairing)
}

// watch does without cli.Call, which would take a long silence for a scan of history.
func (o *pairOptions) watch(ctx context.Context, known deck.Pairing) (deck.Pairing, error) {
	deckd, err := o.Client()
	if err != nil {
		return known, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return client.Call(ctx, deckd, ops.WatchPairing, ops.PairingWatch{PairingRef: ops.PairingRef{ID: known.ID}, Known: len(known.Attempts)})
}

func (o *pairOptions) invite(pairing deck.Pairing) error {
	if o.json {
		return errors.Join(o.Out.JSONLine(pairing), o.Flush())
	}
	if err := printQR(o.Out, pairing.Link); err != nil {
		return err
	}
	o.Out.Printf("\nScan this, or open %s and type %s\n\n", screen.Cyan.Of(pairing.URL), screen.Bold.Of(pairing.Code))
	if ca := pairing.CA; ca != nil {
		o.Out.Printf("A new device must first trust deckd's certificate, from %s\n%s\n\n", ca.URL, screen.Dim.Of("SHA-256 "+ca.Fingerprint))
	}
	if err := o.Flush(); err != nil {
		return err
	}
	if !pairing.Exposed {
		o.Note("%s For a phone, run `deckctl expose lan`\nor `deckctl expose tailscale` first.", screen.Yellow.Of("Only this machine can reach that address."))
	}
	tellOfShell(o.Env, pairing.Scope)
	o.Note("Waiting %d s for %s with scope %s. Ctrl-C ends it.", pairing.Seconds, deck.Count(pairing.Devices, "device"), pairing.Scope)
	return nil
}

// report prints what is new in after.
func (o *pairOptions) report(before, after deck.Pairing) error {
	if o.json {
		if before.State == after.State && len(before.Attempts) == len(after.Attempts) {
			return nil
		}
		return errors.Join(o.Out.JSONLine(after), o.Flush())
	}
	wrong := len(before.Attempts) - before.Paired()
	for _, attempt := range after.Attempts[len(before.Attempts):] {
		at := screen.Dim.Of(attempt.At.Local().Format(time.TimeOnly))
		if attempt.Device != "" {
			o.Out.Printf("%s  %s %s from %s\n", at, screen.Green.Of("Paired"), attempt.Device, attempt.Address)
			continue
		}
		wrong++
		o.Out.Printf("%s  %s from %s (%d of %d)\n", at, screen.Red.Of("Wrong code"), attempt.Address, wrong, deck.PairingTries)
	}
	return o.Flush()
}

func (o *pairOptions) conclude(pairing deck.Pairing) error {
	if pairing.Paired() > 0 && !o.json {
		o.Note("Finish on the device: it offers a test notification and, on an iPhone, the Home Screen step.")
	}
	if pairing.State == deck.PairingDone {
		return nil
	}
	how := map[deck.PairingState]string{
		deck.PairingExpired: "expired", deck.PairingClosed: "was closed", deck.PairingGuessed: "was closed after five wrong codes",
	}[pairing.State]
	return fmt.Errorf("the pairing %s, with %d of %s in", how, pairing.Paired(), deck.Count(pairing.Devices, "device"))
}
