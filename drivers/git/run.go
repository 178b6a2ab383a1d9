package git

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

// runner runs git in one folder, for what a person has asked for.
type runner struct {
	ctx context.Context
	dir string
	env []string
	// inherits, if set, stands for deckd's own environment.
	inherits []string
	// unattended keeps git from the terminal, where it could prompt.
	unattended bool
}

func (r *runner) command(args []string) (*exec.Cmd, *strings.Builder) {
	command, complaint := exec.CommandContext(r.ctx, "git", append([]string{"-C", r.dir}, args...)...), new(strings.Builder)
	inherited := slices.Clone(r.inherits)
	if inherited == nil {
		inherited = os.Environ()
	}
	if r.unattended {
		process.Detach(command)
	}
	// A deckd that was started from a git hook has that repository in its environment.
	inherited = slices.DeleteFunc(inherited, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	command.Env, command.Stderr, command.WaitDelay = slices.Concat(inherited, r.env), complaint, time.Second
	return command, complaint
}

// configure overrides settings for git and all that it starts. It is called once.
func (r *runner) configure(settings [][2]string) {
	for i, setting := range settings {
		r.env = append(r.env, "GIT_CONFIG_KEY_"+strconv.Itoa(i)+"="+setting[0], "GIT_CONFIG_VALUE_"+strconv.Itoa(i)+"="+setting[1])
	}
	r.env = append(r.env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)))
}

var errNoGit = errors.New("git is not on deckd's PATH; install it, and restart deckd")

// explain prefers git's own words.
func explain(err error, complaint *strings.Builder) error {
	if errors.Is(err, exec.ErrNotFound) {
		return errNoGit
	}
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

// list runs a command whose entries each end with a NUL.
func (r *runner) list(args ...string) ([]string, error) {
	output, err := r.run(args...)
	return splitList(output), err
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

func joinList(entries []string) string { return strings.Join(entries, "\x00") }

// stream ends git if read has had enough.
func (r *runner) stream(read func(*bufio.Reader) (whole bool), args ...string) error {
	return r.streamFed("", read, args...)
}

func (r *runner) streamFed(input string, read func(*bufio.Reader) (whole bool), args ...string) error {
	command, complaint := r.command(args)
	command.Stdin = strings.NewReader(input)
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
