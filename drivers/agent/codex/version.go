package codex

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"time"
)

// testedVersion is the release that the lab runs.
const testedVersion = "0.177.4"

// isTested takes a release's patches for the same release.
func isTested(version string) bool {
	return strings.HasPrefix(version, strings.TrimSuffix(testedVersion, path.Ext(testedVersion))+".")
}

func installedVersion(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, Name, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if match := regexp.MustCompile(`codex-cli (\d[\w.+-]{0,40})`).FindSubmatch(output); match != nil {
		return string(match[1]), nil
	}
	return "", errors.Join(err, errors.New("no version in the output of codex --version"))
}
