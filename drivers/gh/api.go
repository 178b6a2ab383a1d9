// Package gh publishes branches as pull requests, through GitHub's own CLI and so with its login.
// It uses only `gh api`, which takes text as JSON on stdin and differs little between releases.
package gh

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

const (
	callTimeout = time.Minute
	// exitNoLogin is as `gh help exit-codes` has it.
	exitNoLogin = 4
)

// repo is a repository on GitHub, for the time of one request.
type repo struct {
	ctx               context.Context
	env               []string
	host, owner, name string
}

// parseRemote reads a remote's URL in any of git's forms.
func parseRemote(address string) (r repo, overSSH, ok bool) {
	if host, path, short := strings.Cut(address, ":"); short && !strings.HasPrefix(path, "//") {
		address = "ssh://" + host + "/" + path
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return r, false, false
	}
	r.host, overSSH = strings.ToLower(parsed.Hostname()), strings.Contains(parsed.Scheme, "ssh")
	r.owner, r.name, _ = strings.Cut(strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"), "/")
	return r, overSSH, isName(r.host) && r.host[0] != '-' && isName(r.owner) && isName(r.name)
}

func isName(text string) bool {
	return strings.Trim(text, ".") != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}

// resolveAlias asks ssh what a host stands for, since people with two accounts give GitHub a name for each.
func (r *repo) resolveAlias() {
	if r.host != "github.com" {
		ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
		defer cancel()
		command := exec.CommandContext(ctx, "ssh", "-G", r.host)
		process.Detach(command)
		command.Env, command.WaitDelay = r.env, time.Second
		settings, _ := command.Output() // Without ssh there is no alias.
		for line := range strings.Lines(string(settings)) {
			if host, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok {
				r.host = host
			}
		}
	}
	if r.host == "ssh.github.com" {
		r.host = "github.com"
	}
}

func (r *repo) path(format string, args ...any) string {
	return "repos/" + r.owner + "/" + r.name + "/" + fmt.Sprintf(format, args...)
}

// refusal is an answer of GitHub's that asking again would not change.
type refusal struct {
	status int // 200 for one of GraphQL
	text   string
}

func (e *refusal) Error() string { return "GitHub refuses: " + e.text }

// run calls the API. An error that may pass is a deck.Unavailable.
func (r *repo) run(input any, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
	defer cancel()
	command, complaint := exec.CommandContext(ctx, "gh", append([]string{"api", "--hostname=" + r.host}, args...)...), new(strings.Builder)
	if input != nil {
		body, err := json.Marshal(input)
		if err != nil {
			return nil, err
		}
		command.Args, command.Stdin = append(command.Args, "--input=-"), bytes.NewReader(body)
	}
	process.Detach(command)
	command.Dir, command.Stderr, command.WaitDelay = os.TempDir(), complaint, time.Second
	command.Env = append(slices.Clone(r.env),
		"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "NO_COLOR=1", "CLICOLOR_FORCE=", "GH_FORCE_TTY=", "GH_DEBUG=", "DEBUG=")
	output, err := command.Output()
	if err == nil {
		return output, nil
	}
	var status int
	_, code, _ := strings.Cut(complaint.String(), "HTTP ")
	_, _ = fmt.Sscanf(code, "%d", &status) // Without an answer there is none.
	var answer struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(output, &answer) // Only some answers have details.
	text := strings.TrimPrefix(deck.Line(complaint.String(), 2*deck.SummaryLimit), "gh: ")
	for _, detail := range answer.Errors {
		if !strings.Contains(text, detail.Message) {
			text += ": " + detail.Message
		}
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("gh, GitHub's CLI, is not on deckd's PATH; install it and run `gh auth login`")
	case command.ProcessState.ExitCode() == exitNoLogin || status == http.StatusUnauthorized:
		return nil, fmt.Errorf("gh is not logged in to %s; run `gh auth login --hostname %[1]s`", r.host)
	case ctx.Err() != nil:
		return nil, deck.Errorf(deck.Unavailable, "%s did not answer in time", r.host)
	case status >= http.StatusInternalServerError || strings.Contains(text, "rate limit") || status == 0 && len(answer.Errors) == 0:
		return nil, deck.Errorf(deck.Unavailable, "gh cannot reach %s: %s", r.host, text)
	}
	return nil, &refusal{max(status, http.StatusOK), text}
}

func refused(err error) (status int, text string) {
	if answer, ok := errors.AsType[*refusal](err); ok {
		return answer.status, answer.text
	}
	return 0, ""
}

func (r *repo) call(method, path string, input, into any) error {
	output, err := r.run(input, path, "--method="+method)
	if err != nil {
		return err
	}
	return json.Unmarshal(output, into)
}

// list reads all pages. It asks for the entries one by one, since only some releases of gh join the pages.
func list[T any](r *repo, path string) (all []T, err error) {
	output, err := r.run(nil, path, "--paginate", "--jq=.[]")
	for entries := json.NewDecoder(bytes.NewReader(output)); err == nil && entries.More(); {
		var entry T
		err = entries.Decode(&entry)
		all = append(all, entry)
	}
	return all, err
}
