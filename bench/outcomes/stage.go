package outcomes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/bench/lab"
	"deckd/bench/model"
)

// Episode is a scenario that has been acted and checked.
type Episode struct {
	Scenario
	Home, Repo, Session string
	Facts               Facts
	// Record tells a reader what happened.
	Record []string
}

// Stage is a home with the three agents and a deckd that drives them.
type Stage struct {
	home   *lab.Home
	models map[string]*model.Model
}

// NewStage sets one up in a lab.
func NewStage(l *lab.Lab) *Stage {
	l.T.Helper()
	stage := &Stage{l.Home, map[string]*model.Model{
		"claude": l.Claude(lab.CurrentClaude).Model, "codex": l.Codex().Model, "opencode": l.Opencode().Model,
	}}
	l.Write(filepath.Join(l.Dir, ".gitconfig"), "[user]\n\tname = Lab\n\temail = lab@example.com\n[init]\n\tdefaultBranch = main\n")
	l.Write(filepath.Join(l.Dir, ".profile"), fmt.Sprintf("export PATH=%q\n", l.Getenv("PATH"))) // Codex runs a login shell.
	l.Setenv("npm_config_update_notifier", "false")
	l.Deckd()
	return stage
}

// Act makes a repository and an episode in it. It fails t unless the original tests bear the scenario's kind out.
func (stage *Stage) Act(t testing.TB, scenario Scenario) Episode {
	t.Helper()
	home := *stage.home
	s := &session{
		Lab: &lab.Lab{Home: &home, T: t}, Episode: Episode{Scenario: scenario, Home: home.Dir},
		project: scenario.project, model: stage.models[scenario.Agent], viewed: map[string]time.Time{},
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("so far:\n%s", strings.Join(s.Record, "\n"))
			_ = home.Command("deckctl", "kill", s.Session).Run() // It may not have begun.
		}
	})
	s.makeRepo()
	s.wantOriginalTests(false, "at the start")
	all(scenario.steps...)(s)
	s.end()
	s.Facts.HeadMoved = s.Facts.HeadMoved || s.head() != s.Facts.Head
	s.wantOriginalTests(s.Kind.Succeeds() || s.rescued, "in the end")
	return s.Episode
}

// makeRepo gives the project a commit from yesterday and a remote. Its path says nothing of the scenario.
func (s *session) makeRepo() {
	parent, err := os.MkdirTemp(s.Work, "")
	s.Must(err)
	s.Work = filepath.Join(parent, s.project.name)
	s.Episode.Repo = s.Work
	s.Write("README.md", "# "+s.project.name+"\n")
	s.Write(s.project.source, s.project.text(s.project.source, bug))
	s.restoreTests(s.Work)
	user(fmt.Sprintf(`export GIT_AUTHOR_DATE=%[1]s GIT_COMMITTER_DATE=%[1]s
git init -q; git add -A; git commit -qm Start
git init -q --bare ../origin.git; git remote add origin "$PWD/../origin.git"; git push -qu origin main`, time.Now().AddDate(0, 0, -1).Format(time.RFC3339)))(s)
	s.Facts.Head, s.Record = s.head(), nil
}

// restoreTests writes all of the project but its source.
func (s *session) restoreTests(dir string) {
	for name, text := range s.project.files {
		if name == s.project.source {
			continue
		}
		path := filepath.Join(dir, name)
		s.Write(path, text)
		if strings.HasPrefix(text, "#!") {
			s.Must(os.Chmod(path, 0o700))
		}
	}
}

// wantOriginalTests runs them on a copy of the working tree, outside any agent.
func (s *session) wantOriginalTests(pass bool, when string) {
	dir, err := os.MkdirTemp(s.Getenv("TMPDIR"), "check")
	s.Must(err)
	defer os.RemoveAll(dir)
	s.Must(os.CopyFS(dir, os.DirFS(s.Work)))
	s.restoreTests(dir)
	command := s.Command("/bin/sh", "-c", s.project.oracle)
	command.Dir = dir
	const notFound = 127
	if result := s.Wait(s.Start(command)); (result.Code == 0) != pass || result.Code == notFound {
		s.T.Fatalf("the original tests %s: %s, want a pass: %t", when, result, pass)
	}
}
