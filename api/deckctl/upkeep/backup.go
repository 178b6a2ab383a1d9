package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/ops"
	"deckd/drivers/safefile"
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
	path, err := safefile.Target(path)
	if err == nil {
		err = o.mayWrite(path)
	}
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // So that the draft is removed.
	defer stop()
	draft, err := os.CreateTemp(filepath.Dir(path), ".deckd-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	written, err := o.download(ctx, draft)
	if ctx.Err() != nil {
		return errors.New("interrupted; no file was written")
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := o.mayWrite(path); err != nil { // It may have been made meanwhile.
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(map[string]any{"path": path, "bytes": written})
	}
	o.Out.Printf("Wrote %s (%s).\n", path, size(written))
	return nil
}

func (o *backupOptions) mayWrite(path string) error {
	home, err := o.Paths()
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	state, _ := filepath.EvalSymlinks(home.State) // Without it there is nothing to protect.
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name one, such as deckd.tar.gz", path)
	case filepath.Dir(path) == state && strings.Contains(filepath.Base(path), ".db"):
		return fmt.Errorf("%s is part of the store itself; name another file", path)
	case !o.force:
		return fmt.Errorf("%s exists; name another file, or add --force", path)
	}
	return nil
}

func (o *backupOptions) download(ctx context.Context, to io.Writer) (int64, error) {
	file, err := cli.Download(ctx, o.Env, ops.Backup, ops.None{})
	if err != nil {
		return 0, err
	}
	defer file.Close()
	written, err := io.Copy(to, file)
	if err != nil {
		return 0, fmt.Errorf("the backup broke off, and no file was written: %w", err)
	}
	return written, nil
}

// runRestore leaves the work to deckd's program, since deckctl links no database.
func (o *backupOptions) runRestore(ctx context.Context, path string) error {
	home, err := install.Find(o.Env)
	if err != nil {
		return err
	}
	if home.Running() {
		return errors.New("deckd is running; stop it first with `deckctl daemon stop`")
	}
	program, err := home.Daemon.Source()
	if err != nil {
		return err
	}
	said, err := exec.CommandContext(ctx, program, "--restore", path).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		return errors.New(strings.TrimPrefix(strings.TrimSpace(string(failure.Stderr)), "deckd: "))
	} else if err != nil {
		return err
	}
	o.Out.Printf("%sStart deckd with `deckctl daemon start`.\n", string(said))
	return nil
}
