package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/ops"
)

type backupOptions struct {
	*cli.Env
	restore, force, json bool
}

// NewBackup makes `backup`.
func NewBackup(env *cli.Env) *cobra.Command {
	o := backupOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the running store to a file, or restore it",
		Long: `Copy the store to one private file while deckd runs: sessions, usage, history, budgets, devices and the audit log.

--restore needs deckd stopped. It checks the file first, and keeps the store that it replaces.`,
		Example: `  deckctl backup deckd.tar.gz
  deckctl daemon stop && deckctl backup --restore deckd.tar.gz && deckctl daemon start`,
		Args:              cli.Args("FILE"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			if o.restore {
				return o.runRestore(cmd.Context(), path)
			}
			return o.run(cmd.Context(), path)
		},
	}
	cmd.Flags().BoolVar(&o.restore, "restore", false, "replace the store with FILE")
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite FILE")
	cli.JSONFlag(cmd, &o.json)
	cmd.MarkFlagsMutuallyExclusive("restore", "force")
	cmd.MarkFlagsMutuallyExclusive("restore", "json")
	return cmd
}

func (o *backupOptions) run(ctx context.Context, path string) error {
	target, err := o.NewTarget(path, o.force)
	if err != nil {
		return err
	}
	written, err := target.Save(ctx, o.download)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(map[string]any{"path": target.Path, "bytes": written})
	}
	o.Out.Printf("Wrote %s (%s).\n", target.Path, size(written))
	return nil
}

func (o *backupOptions) download(ctx context.Context, to io.Writer) error {
	file, err := cli.Download(ctx, o.Env, ops.Backup, ops.None{})
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(to, file); err != nil {
		return fmt.Errorf("the backup broke off, and no file was written: %w", err)
	}
	return nil
}

func (o *backupOptions) runRestore(ctx context.Context, path string) error {
	said, err := runStopped(ctx, o.Env, nil, "--restore", path)
	if err == nil {
		o.Out.Printf("%sStart deckd with `deckctl daemon start`.\n", said)
	}
	return err
}

// runStopped leaves work on the store to deckd's program, since deckctl links no database.
func runStopped(ctx context.Context, env *cli.Env, variables []string, args ...string) (string, error) {
	home, err := install.Find(env)
	if err != nil {
		return "", err
	}
	if home.Running() {
		return "", errors.New("deckd is running; stop it first with `deckctl daemon stop`")
	}
	program, err := home.Daemon.Source()
	if err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(command.Environ(), variables...)
	said, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(failure.Stderr)), "deckd: "))
	}
	return string(said), err
}
