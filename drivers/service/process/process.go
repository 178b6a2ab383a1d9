// Package process starts and ends a deckd where no service manager does.
package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"deckd/config/paths"
)

// Child is a program that Start started.
type Child struct {
	PID    int
	Exited <-chan error
}

// Start runs a program that outlives this one.
func Start(program, dir string, env []string, stderr *os.File) (Child, error) {
	command := exec.Command(program)
	command.Dir, command.Env, command.Stderr, command.SysProcAttr = dir, env, stderr, Detached()
	if err := command.Start(); err != nil {
		return Child{}, err
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()
	return Child{command.Process.Pid, exited}, nil
}

// Running reports whether a deckd holds the home's lock, even one that does not answer.
// It takes the lock for an instant, which a starting deckd waits out.
func Running(home paths.Paths) bool {
	lock := flock.New(home.Lock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// End asks the deckd that holds the home's lock to exit, or forces it.
func End(home paths.Paths, force bool) error {
	if !Running(home) { // Only the lock makes the number in the file trustworthy.
		return nil
	}
	text, err := os.ReadFile(home.PIDFile())
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s names no process that can be ended from here", home.PIDFile())
	}
	// A deckd in a container writes a number that means another process here.
	if name, err := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); err == nil && !strings.Contains(string(name), "deckd") {
		return fmt.Errorf("process %d, which %s names, is not deckd", pid, home.PIDFile())
	}
	deckd, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	if force {
		err = deckd.Kill()
	} else {
		err = terminate(deckd)
	}
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}
