package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// WorkerFlag adds --machine to a command that starts something.
func WorkerFlag(cmd *cobra.Command, env *Env, name *string) {
	TextFlag(cmd, name, "machine", "start it on the worker `NAME`, in a folder that this offers")
	CompleteMachines(cmd, env)
}

// CompleteMachines offers the machines for --machine.
func CompleteMachines(cmd *cobra.Command, env *Env) {
	_ = cmd.RegisterFlagCompletionFunc("machine", Complete(env, ops.ListMachines, func(m deck.Machine) (string, string) { return m.Name, m.Version })) // The flag exists.
}

// FindMachine returns the machine with a name or id. No name stands for this one, and costs no call.
func FindMachine(ctx context.Context, env *Env, name string) (deck.Machine, error) {
	if name == "" {
		return deck.Machine{Local: true}, nil
	}
	machines, err := Call(ctx, env, ops.ListMachines, ops.None{})
	if err != nil {
		return deck.Machine{}, err
	}
	if i := slices.IndexFunc(machines, func(m deck.Machine) bool { return m.Name == name || m.ID == name }); i >= 0 {
		return machines[i], nil
	}
	return deck.Machine{}, fmt.Errorf("no machine is named %q; `deckctl machines` lists them", name)
}

// OfferedFolder picks one of a worker's folders by its path or its name. No name does where there is just one.
func OfferedFolder(machine, wanted string, offered []string) (string, error) {
	const shown = 20
	name := strings.TrimRight(wanted, `/\`)
	fitting := slices.DeleteFunc(slices.Clone(offered), func(dir string) bool { return wanted != "" && dir != wanted && dir != name && ProjectName(dir) != name })
	why := fmt.Sprintf("%q fits several folders on %s; name one by its path", wanted, machine)
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(offered) == 0:
		return "", fmt.Errorf("%s offers no folder; run an agent there first", machine)
	case len(fitting) == 0:
		why, fitting = fmt.Sprintf("%s offers no folder %q; name one of these", machine, wanted), offered
	case wanted == "":
		why = "name one of the folders that " + machine + " offers"
	}
	var listed []string
	for _, dir := range fitting[:min(len(fitting), shown)] {
		listed = append(listed, screen.Line(dir))
	}
	if len(fitting) > shown {
		listed = append(listed, fmt.Sprintf("and %d more", len(fitting)-shown))
	}
	return "", fmt.Errorf("%s: %s", why, strings.Join(listed, ", "))
}

// WorkerOf names a relayed session's machine. It is empty for one of this machine.
func WorkerOf(session deck.Session) string {
	if !session.Relayed {
		return ""
	}
	return session.Machine
}

// MayAct reports whether a session's machine lets this one do what needs act. The machines are asked for once.
func (e *Env) MayAct(session deck.Session) bool {
	if !session.Relayed {
		return true
	}
	if e.machines == nil {
		e.machines, _ = Call(context.Background(), e, ops.ListMachines, ops.None{}) // Without them, less is offered.
	}
	return slices.ContainsFunc(e.machines, func(m deck.Machine) bool { return m.Name == session.Machine && m.Allow.Includes(deck.ScopeAct) })
}

// TaskCommand is the command that shows a notice's task.
func TaskCommand(notice deck.Notice) string {
	if notice.Machine == "" {
		return "deckctl task show " + notice.Task
	}
	return "deckctl task show " + notice.Task + " --machine " + screen.Line(ShellWords(notice.Machine))
}

// TaskAsSession gives a task's notice what Label needs.
func TaskAsSession(notice deck.Notice) deck.Session {
	return deck.Session{Project: notice.Project, Title: notice.Title, Machine: notice.Machine, Relayed: notice.Machine != ""}
}
