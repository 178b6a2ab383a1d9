package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Visit is a Runner for the server on a socket that is not deckd's. A batch takes one short-lived client,
// which attaches to nothing and reads the commands from its input. The first that fails ends the batch.
type Visit string

// Run implements Runner.
func (socket Visit) Run(ctx context.Context, commands ...Command) ([]string, error) {
	program, err := Find()
	if err != nil {
		return nil, err
	}
	mark := rand.Text()
	var line []byte
	for _, command := range commands {
		line = append(command.spell(line), "; display-message -p "+mark+" ; "...)
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	var output, complaint strings.Builder
	client := exec.CommandContext(ctx, program, "-u", "-N", "-S", string(socket), "source-file", "-")
	client.Stdin, client.Stdout, client.Stderr = strings.NewReader(string(line)+"\n"), &output, &complaint
	client.Dir, client.WaitDelay = "/", time.Second
	err = client.Run()
	outputs := strings.Split(output.String(), mark+"\n")
	if len(outputs) != len(commands)+1 {
		return nil, fmt.Errorf("tmux: %s", cmp.Or(strings.TrimSpace(complaint.String()), cmp.Or(ctx.Err(), err, errors.New("it gave no reply")).Error()))
	}
	for i := range outputs {
		outputs[i] = strings.TrimSuffix(outputs[i], "\n")
	}
	return outputs[:len(commands)], nil
}
