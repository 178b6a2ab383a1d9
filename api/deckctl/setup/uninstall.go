package setup

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/config"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/opencode"
	"deckd/drivers/safefile"
	"deckd/drivers/spool"
)

type uninstallOptions struct {
	consent
	purge bool
}

// NewUninstall makes `uninstall`.
func NewUninstall(env *cli.Env) *cobra.Command {
	o := uninstallOptions{consent: consent{Env: env}}
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Stop deckd, and remove its hooks and its service",
		Long:  "Stop deckd, remove its hooks, its service and the copies of its programs, and list what still runs.",
		Example: `  deckctl uninstall
  deckctl uninstall --purge --yes`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.purge, "purge", false, "also delete deckd's history, tokens, logs and config")
	return cmd
}

func (o *uninstallOptions) run(ctx context.Context) error {
	home, err := install.Find(o.Env)
	if err != nil {
		return err
	}
	var plan connect.Plan
	var survivors []deck.SessionDetail
	if home.Running() {
		plan.Add("Stop deckd; agents are not disturbed", func(ctx context.Context) error {
			survivors = o.liveSessions(ctx)
			return home.Stop(ctx)
		})
	}
	refusal := planHookRemoval(home, &plan)
	planServiceRemoval(home, &plan)
	if o.purge {
		planPurge(home, &plan)
	}
	if err := o.remove(ctx, plan, refusal); err != nil || o.dryRun {
		return err
	}
	o.printLeftovers(home, survivors)
	return nil
}

// liveSessions gives what it can: a deckd that does not answer must still be removable.
func (o *uninstallOptions) liveSessions(ctx context.Context) (live []deck.SessionDetail) {
	sessions, _ := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{})
	for _, session := range sessions {
		if session.Agent == "sim" {
			continue
		}
		detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: session.ID})
		if err != nil {
			break
		}
		live = append(live, detail)
	}
	return live
}

func (o *uninstallOptions) printLeftovers(home *install.Home, survivors []deck.SessionDetail) {
	if len(survivors) > 0 {
		o.Out.Printf("Still running, without deckd:\n")
	}
	for _, s := range survivors {
		o.Out.Printf("  %s %s", s.Agent, s.ID)
		if s.PID != 0 {
			o.Out.Printf(", pid %d", s.PID)
		}
		o.Out.Printf(", in %s\n", screen.Line(s.Cwd))
		if s.Pane.Terminal != "" {
			o.Out.Printf("    %s\n", cli.ShellWords("tmux", "-S", s.Pane.Socket, "attach", "-t", s.Pane.ID))
		}
	}
	if !o.purge && len(ownFiles(home)) > 0 {
		o.Out.Printf("History and config are kept; `deckctl uninstall --purge` deletes them.\n")
	}
	if self, err := os.Executable(); err == nil {
		o.Out.Printf("The programs themselves stay in %s.\n", filepath.Dir(self))
	}
}

func planPurge(home *install.Home, plan *connect.Plan) {
	if settings, _ := config.Load(home.Paths, nil); settings.DatabaseURL != "" {
		plan.Notes = append(plan.Notes, "The PostgreSQL database stays; drop it yourself.")
	}
	folders := slices.Compact([]string{home.State, home.Config})
	if len(ownFiles(home)) == 0 {
		return
	}
	plan.Add("Delete deckd's history, tokens, logs and config in "+strings.Join(folders, " and "), func(context.Context) error {
		err := safefile.Remove(ownFiles(home)...)
		for _, folder := range []string{filepath.Dir(home.Log()), home.Spool(), home.Terminals(), home.TLS(), home.Orchestrator(), home.State, home.Config, home.Data} {
			if info, statErr := os.Lstat(folder); statErr == nil && info.IsDir() {
				_ = os.Remove(folder) // One that holds other files stays.
			}
		}
		return err
	})
}

// ownFiles lists deckd's files by name, since DECKD_HOME may hold the user's too.
func ownFiles(home *install.Home) []string {
	files := []string{
		home.DigestMark(),
		home.ChatMemory(), home.ChatHistory(),
		home.ConfigFile(), home.Socket(), opencode.Socket(home.Paths), home.Lock(), home.PIDFile(), home.ErrorFile(), home.Log(),
	}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		files = append(files, home.Database()+suffix, home.History()+suffix)
	}
	// The socket of a tmux that still runs is the only way to its agents.
	if probe, err := net.Dial("unix", home.TmuxSocket()); err != nil {
		files = append(files, home.TmuxSocket())
	} else {
		_ = probe.Close()
	}
	matching := func(dir string, patterns ...string) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if slices.ContainsFunc(patterns, func(pattern string) bool {
				matched, _ := filepath.Match(pattern, entry.Name())
				return matched
			}) {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}
	matching(filepath.Dir(home.Log()), "deckd-????-??-??T*.log", "server-*.log", "server-*.pid", "job-*.pid")
	matching(home.Spool(), spool.EventsFile, spool.LostFile, spool.EventsFile+".taken", spool.LostFile+".taken")
	matching(home.Terminals(), "t*.json", "t*.exit", "t*.settings", "opencode.ts", "opencode-chat.ts")
	matching(home.TLS(), "ca.key", "ca.crt", "server.key")
	matching(home.State, filepath.Base(home.Exposure()))
	matching(home.State, filepath.Base(home.Relay()))
	// The stores that a restore replaced, and the copies that a crash left of a backup.
	first := len(files)
	matching(home.State, "replaced-????????-??????-*", "backup-scratch-*", filepath.Base(home.Migrating()))
	for _, folder := range slices.Clone(files[first:]) {
		matching(folder, "*.db", "*.db-*", "postgres.dump", "deckd-backup.json")
	}
	_ = filepath.WalkDir(home.Uploads(), func(path string, _ os.DirEntry, err error) error { // Without the folder there is none to list.
		files = append(files, path)
		return err
	})
	files = append(files, home.Threads())
	matching(home.Threads(), "*.jsonl", "*.jsonl.id")
	slices.Reverse(files[first:]) // Each folder after its files.
	return slices.DeleteFunc(files, func(file string) bool { return !safefile.Exists(file) })
}
