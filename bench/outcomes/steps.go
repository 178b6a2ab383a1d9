package outcomes

import (
	"fmt"
	"net/http"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// step is one thing that the agent or a person does. It has happened when it returns.
type step func(*session)

func all(steps ...step) step {
	return func(s *session) {
		for _, step := range steps {
			step(s)
		}
	}
}

// ask starts a turn.
func ask(prompt string) step { return func(s *session) { s.prompt(prompt) } }

// say ends it.
func say(reply string) step {
	return func(s *session) {
		s.respond(model.Say(reply))
		s.chat.AwaitReply(reply)
		s.note("reply", reply)
	}
}

// interrupt is the user stopping the turn while the model thinks.
func interrupt(s *session) {
	lab.Call(s.Lab, ops.StopSession, ops.SessionRef{ID: s.Session})
	s.breakOff(deck.Idle)
}

// outage is the provider failing the turn.
func outage(s *session) {
	s.respond(model.Fail(http.StatusUnauthorized))
	s.breakOff(deck.Errored)
}

// leave ends the session. It is implied at the end of a scenario.
func leave(s *session) { s.end() }

// run has the agent run a command, in which {repo} is the repository's path.
func run(command string) step {
	return func(s *session) {
		if output := s.shell(command); strings.Contains(output, "command not found") {
			s.T.Fatalf("the agent cannot run %q: %s", command, output)
		}
	}
}

// stumble has it try a program that need not be there.
func stumble(command string) step { return func(s *session) { s.shell(command) } }

func read(path string) step { return func(s *session) { s.view(path) } }

// replace changes whole lines with the agent's edit tool.
func replace(path, old, lines string) step {
	return func(s *session) {
		s.Facts.Calls.Edits++
		s.change(path, strings.Replace(s.Read(path), old, lines, 1), model.Edit{Path: s.Path(path), Old: old, New: lines})
	}
}

// write replaces a whole file with the agent's tool for that.
func write(path, text string) step {
	return func(s *session) {
		s.Facts.Calls.Writes++
		s.change(path, text, model.Write{Path: s.Path(path), Text: text})
	}
}

// edit, rewrite, sed and heredoc each bring the deciding line to a version.
func edit(to version) step {
	return func(s *session) { replace(s.project.source, s.line(), s.project.lines[to])(s) }
}

func rewrite(to version) step {
	return func(s *session) { write(s.project.source, s.project.text(s.project.source, to))(s) }
}

func sed(to version) step {
	pattern := strings.NewReplacer(`\`, `\\`, `[`, `\[`, `*`, `\*`, `.`, `\.`, `$`, `\$`, `/`, `\/`)
	replacement := strings.NewReplacer(`\`, `\\`, `&`, `\&`, `/`, `\/`)
	return byShell(to, func(path, old, line string) string {
		return fmt.Sprintf("sed -i 's/%s/%s/' %s", pattern.Replace(strings.TrimSpace(old)), replacement.Replace(strings.TrimSpace(line)), path)
	})
}

func heredoc(to version) step {
	return func(s *session) {
		byShell(to, func(path, _, _ string) string {
			return "cat > " + path + " <<'EOF'\n" + s.project.text(path, to) + "EOF"
		})(s)
	}
}

func byShell(to version, command func(path, old, line string) string) step {
	return func(s *session) {
		output := s.shell(command(s.project.source, s.line(), s.project.lines[to]))
		s.Must(lab.Unless(s.line() == s.project.lines[to], "the command did not change %s: %s", s.project.source, output))
	}
}

// user runs a command in the repository, under the name that the agent's commits have too.
func user(command string) step {
	return func(s *session) {
		result := s.Run("/bin/sh", "-ec", command)
		s.Must(lab.Unless(result.Code == 0, "%s: %s", command, result))
		s.note("person", command)
	}
}

// colleague does so under another name.
func colleague(command string) step {
	return user("export GIT_AUTHOR_NAME=Colleague GIT_AUTHOR_EMAIL=colleague@example.com GIT_COMMITTER_NAME=Colleague GIT_COMMITTER_EMAIL=colleague@example.com\n" + command)
}

// upstream is a colleague working in a clone, and pushing.
func upstream(command string) step {
	return colleague(`clone=$(mktemp -d); git clone -q "$(git remote get-url origin)" "$clone"; cd "$clone"; ` + command + " && git push -q")
}

// rescue is a person fixing the bug, which the agent has not, and then committing.
func rescue(commit step) step {
	return func(s *session) {
		s.wantOriginalTests(false, "before someone else's fix")
		s.rescued = true
		s.Write(s.project.source, strings.Replace(s.Read(s.project.source), s.line(), s.project.lines[right], 1))
		commit(s)
	}
}
