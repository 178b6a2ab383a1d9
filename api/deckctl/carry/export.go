package carry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/drivers/agent/registry"
)

type exportOptions struct {
	secrets
	output                 string
	askPhrase, force, json bool
}

// NewExport makes `export`.
func NewExport(env *cli.Env) *cobra.Command {
	o := exportOptions{secrets: secrets{Env: env}}
	cmd := &cobra.Command{
		Use:   "export SESSION",
		Short: "Write a conversation as Markdown, or as an encrypted archive",
		Long: `Print a conversation as Markdown.

With a key or a passphrase, write an archive instead. It is encrypted with age, and
` + "`deckctl import`" + ` makes it resumable on another machine.`,
		Example: `  deckctl export 3f2a -o login-bug.md
  deckctl export 3f2a -o login-bug.age --passphrase
  deckctl export 3f2a -o login-bug.age --key laptop.pub
  deckctl export 3f2a -o login-bug.age --key ~/.config/solana/id.json`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.Complete(env, ops.SearchHistory, func(hit deck.Hit) (string, string) { return hit.ID, hit.Title }),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`, which only you can read")
	_ = cmd.MarkFlagFilename("output") // The flag exists.
	cmd.Flags().BoolVar(&o.askPhrase, "passphrase", false, "encrypt to a passphrase, which is asked for")
	o.addFlags(cmd, "encrypt to the SSH key or Solana keypair in this `file`")
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite the file")
	cli.JSONFlag(cmd, &o.json)
	cmd.MarkFlagsMutuallyExclusive("key", "passphrase", "passphrase-file")
	return cmd
}

func (o *exportOptions) run(ctx context.Context, name string) error {
	sealed := o.askPhrase || o.keyFile != "" || o.passphraseFile != ""
	switch {
	case o.output == "" && (sealed || o.json):
		return cli.Usagef("name the file to write with -o")
	case !sealed && strings.HasSuffix(o.output, ".age"):
		return cli.Usagef("an archive needs --passphrase, --passphrase-file or --key")
	}
	chat, err := cli.Call(ctx, o.Env, ops.GetChat, ops.SessionRef{ID: name})
	if err != nil {
		return err
	}
	if o.output == "" {
		return o.markdown(ctx, chat, o.Out.Document)
	}
	target, err := o.NewTarget(o.output, o.force)
	if err != nil {
		return err
	}
	write := func(ctx context.Context, to io.Writer) error {
		return o.markdown(ctx, chat, func(document io.Reader) error {
			_, err := io.Copy(to, document)
			return err
		})
	}
	if sealed {
		if write, err = o.archive(chat); err != nil {
			return err
		}
	}
	size, err := target.Save(ctx, write)
	if err != nil {
		return fmt.Errorf("cannot export %s: %w", chat.ID, err)
	}
	if o.json {
		return o.Out.JSON(map[string]any{"id": chat.ID, "path": target.Path, "bytes": size})
	}
	o.Out.Printf("Wrote %s.\n", target.Path)
	return nil
}

func (o *exportOptions) markdown(ctx context.Context, chat deck.Chat, use func(io.Reader) error) error {
	document, err := cli.Download(ctx, o.Env, ops.ExportMarkdown, ops.SessionRef{ID: chat.ID})
	if err != nil {
		return err
	}
	defer document.Close()
	return use(document)
}

// archive asks for the key at once, while Ctrl-C still ends the program.
func (o *exportOptions) archive(chat deck.Chat) (write func(context.Context, io.Writer) error, err error) {
	carrier := registry.Carrier(chat.Agent)
	switch {
	case carrier == nil:
		return nil, fmt.Errorf("a conversation of %s can be exported only as Markdown", chat.Agent)
	case chat.State == deck.Working || chat.State == deck.Waiting:
		return nil, errors.New("a turn is running; let it finish, or stop it")
	}
	recipients, err := o.recipients()
	return func(ctx context.Context, to io.Writer) error {
		about := manifest{Format: formatVersion, Agent: chat.Agent, Session: chat.ID, Title: chat.Title, ExportedAt: o.Now().UTC().Truncate(time.Second)}
		return staged(func(stage string) (err error) {
			if about.Cwd, err = carrier.Pack(ctx, chat.ID, stage); err != nil {
				return err
			}
			return writeArchive(ctx, to, about, stage, recipients)
		})
	}, err
}

// staged lends a private folder.
func staged(use func(stage string) error) error {
	stage, err := os.MkdirTemp("", "deckd-carry-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	return use(stage)
}
