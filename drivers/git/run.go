package git

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// runner runs git in one folder, for what a person has asked for.
type runner struct {
	ctx context.Context
	dir string
	env []string
}

func (r *runner) command(args []string) (*exec.Cmd, *strings.Builder) {
	command, complaint := exec.CommandContext(r.ctx, "git", append([]string{"-C", r.dir}, args...)...), new(strings.Builder)
	// A deckd that was started from a git hook has that repository in its environment.
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	command.Env, command.Stderr, command.WaitDelay = slices.Concat(inherited, r.env), complaint, time.Second
	return command, complaint
}

// explain prefers git's own words.
func explain(err error, complaint *strings.Builder) error {
	if err != nil && complaint.Len() > 0 {
		return errors.New(deck.LastLine(complaint.String(), 2*deck.SummaryLimit))
	}
	return err
}

func (r *runner) run(args ...string) (string, error) { return r.feed("", args...) }

func (r *runner) feed(input string, args ...string) (string, error) {
	command, complaint := r.command(args)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	return strings.TrimSuffix(string(output), "\n"), explain(err, complaint)
}

// stream ends git if read has had enough.
func (r *runner) stream(read func(*bufio.Reader) (whole bool), args ...string) error {
	command, complaint := r.command(args)
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	if !read(bufio.NewReaderSize(output, 64<<10)) {
		_, _ = command.Process.Kill(), command.Wait()
		return nil
	}
	return explain(command.Wait(), complaint)
}
