package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// run gives a program its input and returns its output.
func run(ctx context.Context, env []string, input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var output, complaint strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &output, &complaint
	command.Env, command.WaitDelay = append(os.Environ(), env...), time.Second
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %s", program, cmp.Or(strings.TrimSpace(complaint.String()), cmp.Or(ctx.Err(), err).Error()))
	}
	return output.String(), nil
}
