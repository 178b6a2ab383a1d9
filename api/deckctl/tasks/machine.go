package tasks

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/terminals"
	"deckd/drivers/git"
)

// withMachine gives a command and those below it --machine.
func withMachine(cmd *cobra.Command, env *cli.Env, usage string) *cobra.Command {
	cmd.PersistentFlags().String("machine", "", usage)
	cli.CompleteMachines(cmd, env)
	return cmd
}

type machineKey struct{}

// onMachine directs calls to the machine that --machine or an id such as rack/12 names, and leaves the ids plain.
func onMachine(cmd *cobra.Command, ids ...*string) (context.Context, error) {
	flag := cmd.Flag("machine")
	name := flag.Value.String()
	if flag.Changed && strings.TrimSpace(name) == "" {
		return nil, cli.Usagef("--machine is empty")
	}
	for _, id := range ids {
		slash := strings.LastIndexByte(*id, '/')
		if slash <= 0 {
			continue
		}
		if name != "" && name != (*id)[:slash] {
			return nil, cli.Usagef("%s is not on %s; a command is for one machine", *id, name)
		}
		name, *id = (*id)[:slash], (*id)[slash+1:]
	}
	return context.WithValue(client.OnMachine(cmd.Context(), name), machineKey{}, name), nil
}

// machineOf is empty unless a machine was named.
func machineOf(ctx context.Context) string {
	name, _ := ctx.Value(machineKey{}).(string)
	return name
}

func eachOf(ids *[]string) (each []*string) {
	if ids != nil {
		for i := range *ids {
			each = append(each, &(*ids)[i])
		}
	}
	return each
}

// qualify writes a task's ids as they must be typed, for a person.
func qualify(ctx context.Context, task *deck.Task) {
	if machineOf(ctx) == "" {
		return
	}
	for _, id := range append(eachOf(&task.BlockedBy), append(eachOf(&task.WaitingFor), &task.ID, &task.Parent, &task.Winner)...) {
		if *id != "" {
			*id = deck.TaskRefOn(task.Machine, *id)
		}
	}
}

func qualifyAll(ctx context.Context, tasks []deck.Task) {
	for i := range tasks {
		qualify(ctx, &tasks[i])
	}
}

// qualifyDetail also mends the commands that its machine has suggested, which would here act on the hub's own tasks.
func qualifyDetail(ctx context.Context, task *deck.TaskDetail) {
	if machineOf(ctx) != "" {
		task.Outlook = strings.NewReplacer(
			"`deckctl scheduler on`", "`deckctl scheduler on"+machineFlag(task.Machine)+"`", "`deckctl task start ", "`deckctl task start "+task.Machine+"/",
		).Replace(task.Outlook)
	}
	qualify(ctx, &task.Task)
	qualifyAll(ctx, task.Children)
}

func machineFlag(name string) string { return onlyIf(name != "", " --machine "+cli.ShellWords(name)) }

// locateElsewhere takes an absolute path or a name as it is, and a folder from here for its repository.
func locateElsewhere(ctx context.Context, wanted *deck.NewTask) (err error) {
	if filepath.IsAbs(wanted.Repo) || strings.HasPrefix(wanted.Repo, "/") {
		return nil
	}
	if info, err := os.Stat(cmp.Or(wanted.Repo, ".")); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // It is a name, then.
	}
	if wanted.Repo, err = terminals.Folder(wanted.Repo); err != nil {
		return err
	}
	root := git.Clones{}.Root(wanted.Repo)
	if wanted.Identity = (git.Clones{}).Identify(ctx, wanted.Repo); wanted.Identity == (deck.RepoIdentity{}) {
		wanted.Repo = filepath.Base(cmp.Or(root, wanted.Repo))
	} else {
		wanted.Repo = cmp.Or(root, wanted.Repo)
	}
	return nil
}
