// Package settings knows deckd's hook for Claude Code, and which events each release takes.
package settings

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Version is a release of Claude Code.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Baseline is the oldest release under test. Its events are safe where the version is unknown.
var Baseline = Version{2, 1, 50}

const permissionEvent = "PermissionRequest"

// events are those that deckd uses. A name that Claude does not know blocks its start with a dialog, so
// each is dated by Claude Code's changelog or, where that is silent, by the oldest release seen to take it.
var events = []struct {
	name  string
	since Version
}{
	{"SessionStart", Version{1, 0, 62}},
	{"UserPromptSubmit", Version{1, 0, 54}},
	{"PreToolUse", Version{1, 0, 41}},
	{permissionEvent, Version{2, 0, 45}},
	{"PermissionDenied", Version{2, 1, 89}},
	{"PostToolUse", Version{1, 0, 41}},
	{"PostToolUseFailure", Version{2, 1, 50}}, // seen
	{"PostToolBatch", Version{2, 1, 328}},     // seen
	{"Notification", Version{1, 0, 41}},
	{"Stop", Version{1, 0, 41}},
	{"StopFailure", Version{2, 1, 78}},
	{"Interrupt", Version{2, 1, 358}}, // seen
	{"SubagentStart", Version{2, 0, 43}},
	{"SubagentStop", Version{1, 0, 41}},
	{"PreCompact", Version{1, 0, 48}},
	{"PostCompact", Version{2, 1, 76}},
	{"PostModelSwitch", Version{2, 1, 328}}, // seen
	{"SessionEnd", Version{1, 0, 85}},
}

// Events lists the hook events that deckd uses and the release takes.
func (v Version) Events() (names []string) {
	for _, event := range events {
		if slices.Compare(v[:], event.since[:]) >= 0 {
			names = append(names, event.name)
		}
	}
	return names
}

// Answerable reports whether the release lets a hook answer its requests.
func (v Version) Answerable() bool { return slices.Contains(v.Events(), permissionEvent) }

// Installed asks the claude on PATH for its version. Without one, the error is exec.ErrNotFound.
func Installed(ctx context.Context) (Version, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, "claude", "--version")
	command.WaitDelay = time.Second
	return Ask(command)
}

// Ask runs a `claude --version`.
func Ask(command *exec.Cmd) (Version, error) {
	output, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // A wrapper may leave an updater running.
		return Version{}, err
	}
	return parseVersion(string(output))
}

func parseVersion(output string) (version Version, err error) {
	// A wrapper, such as a version manager's, may print lines of its own.
	match := regexp.MustCompile(`(?m)^(\d+)\.(\d+)\.(\d+)\S*(?: \(Claude Code\)|\s*\z)`).FindStringSubmatch(output)
	if match == nil {
		return version, errors.New("no version in the output of claude --version")
	}
	for i := range version {
		if version[i], err = strconv.Atoi(match[i+1]); err != nil {
			return Version{}, err
		}
	}
	return version, nil
}
