package carry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/agent/carry"
	"deckd/drivers/agent/registry"
)

type importOptions struct {
	secrets
	cwd  string
	json bool
}

type imported struct {
	ID     string       `json:"id"`
	Agent  string       `json:"agent"`
	Title  string       `json:"title"`
	Cwd    string       `json:"cwd"`
	Status carry.Status `json:"status"`
}

// NewImport makes `import`.
func NewImport(env *cli.Env) *cobra.Command {
	o := importOptions{secrets: secrets{Env: env}}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make an exported conversation resumable here",
		Long: `Add the conversation in an archive of ` + "`deckctl export`" + ` to its agent's own store.

If it is here already, it gains the newer turns. One that went another way here is never overwritten.`,
		Example: `  deckctl import login-bug.age --cwd ~/src/shop
  deckctl import login-bug.age --key ~/.ssh/id_ed25519`,
		Args:              cli.Args("FILE"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := o.run(cmd.Context(), args[0])
			if err != nil {
				return fmt.Errorf("cannot import %s: %w", args[0], err)
			}
			return o.print(result)
		},
	}
	cmd.Flags().StringVar(&o.cwd, "cwd", "", "the project's `folder` here, if it lies elsewhere")
	_ = cmd.MarkFlagDirname("cwd") // The flag exists.
	o.addFlags(cmd, "open it with the private SSH key or Solana keypair in this `file`")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *importOptions) run(ctx context.Context, path string) (result imported, err error) {
	if o.cwd != "" {
		if o.cwd, err = filepath.Abs(o.cwd); err != nil {
			return result, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	opened, err := unseal(file, &o.secrets)
	if err != nil {
		return result, err
	}
	ctx, stop := cli.Interruptible(ctx)
	defer stop()
	err = staged(func(stage string) error {
		about, names, err := readArchive(ctx, opened, stage)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		carrier := registry.Carrier(about.Agent)
		if carrier == nil {
			return fmt.Errorf("it is a conversation of %q, which this deckctl does not know", deck.Line(about.Agent, deck.NameLimit))
		}
		landing, err := carrier.Unpack(ctx, carry.Arrival{
			Session: about.Session, Stage: stage, Names: names, From: about.Cwd, To: cmp.Or(o.cwd, about.Cwd), Open: o.isOpen(ctx, about.Session),
		})
		result = imported{about.Session, about.Agent, about.Title, landing.Dir, landing.Status}
		return err
	})
	return result, err
}

// isOpen is false without a deckd to ask, which import does not need.
func (o *importOptions) isOpen(ctx context.Context, id string) bool {
	session, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: id})
	return err == nil && session.ID == id && session.State != deck.Ended
}

func (o *importOptions) print(result imported) error {
	if o.json {
		return o.Out.JSON(result)
	}
	did := map[carry.Status]string{carry.Added: "Imported", carry.Updated: "Added the newer turns of", carry.Unchanged: "This machine already has all of"}
	o.Out.Printf("%s %s (%s, in %s).\n", did[result.Status], screen.Bold.Of(screen.Line(cmp.Or(result.Title, result.ID))), result.Agent, screen.Line(result.Cwd))
	o.Out.Printf("Go on with `deckctl chat --resume %[1]s` or `deckctl resume %[1]s`.\n", result.ID)
	return nil
}
