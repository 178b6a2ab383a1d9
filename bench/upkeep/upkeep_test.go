package upkeep

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
	_ "deckd/drivers/store" // Registers the drivers.
	"deckd/drivers/store/storetest"
)

func TestMain(m *testing.M) { lab.Main(m) }

const password = "open sesame+1"

func onBoth(t *testing.T, test func(l *lab.Lab, driver, source string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		l := lab.New(t)
		test(l, "sqlite", l.Paths.Database())
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		address := strings.Replace(storetest.Postgres(t), "postgres@", url.UserPassword("postgres", password).String()+"@", 1) + "&search_path=public"
		l := lab.New(t)
		l.Setenv("DECKD_DATABASE_URL", address)
		// The real programs, behind a script that notes how they were called.
		bin, err := exec.Command(need.Program(t, "pg_config"), "--bindir").Output()
		l.Must(err)
		for _, program := range []string{"pg_dump", "pg_restore"} {
			l.WriteProgram("bin/"+program, fmt.Sprintf("#!/bin/sh\necho \"$@\" >>%s\necho \"$PGPASSWORD\" >%s\nexec %s/%s \"$@\"\n",
				l.Path("arguments"), l.Path("environment"), strings.TrimSpace(string(bin)), program))
		}
		l.Setenv("PATH", l.Path("bin")+":"+l.Getenv("PATH"))
		test(l, "pgx", address)
	})
}

// converse runs a session to its end, with a transcript for the history.
func converse(l *lab.Lab, prompt string) string {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Write(s.Transcript, fmt.Sprintf(`{"type":"user","uuid":"u","sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"role":"user","content":%q}}`+"\n",
		s.ID, s.Cwd, time.Now().UTC().Format(time.RFC3339), prompt))
	call := s.Shell("make secret")
	for _, event := range [][]byte{s.Start(), s.Prompt(prompt), call.Pre(), call.Post(""), s.Stop("Built."), s.End()} {
		lab.Call(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: event})
	}
	lab.Call(l, ops.Index, ops.IndexQuery{Wait: true})
	l.Must(os.Remove(s.Transcript))
	return s.ID
}

func TestABackupOfARunningStoreComesBackInANewEpoch(t *testing.T) {
	onBoth(t, func(l *lab.Lab, driver, source string) {
		t, daemon := l.T, l.Deckd()
		kept := converse(l, "walrus")
		l.Deckctl("budget", "set", "5", "--day")
		for _, name := range []string{"stays", "stolen"} {
			lab.Call(l, ops.CreateToken, ops.NewToken{Name: name, Scope: deck.ScopeView})
		}
		busy := payload.NewSession(l.Work, l.ClaudeDir)
		lab.Call(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: busy.Prompt("work")})
		lab.Call(l, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: busy.ID}, Text: "deploy"})
		l.Deckctl("backup", "out.tar.gz")
		if info, err := os.Stat(l.Path("out.tar.gz")); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("the file is %v: %v", info, err)
		}
		l.WantRefused("--force", "backup", "out.tar.gz")
		l.Deckctl("backup", "out.tar.gz", "--force")
		l.WantRefused("is not a file", "backup", ".", "--force")
		l.WantRefused("cannot write in", "backup", "missing/out")
		l.WantRefused("stop it first", "backup", "--restore", "out.tar.gz")
		db, err := sql.Open(driver, source)
		l.Must(err)
		defer db.Close()
		db.SetMaxIdleConns(0)
		run := func(statement string) {
			l.Eventually(func() error { _, err := db.Exec(statement); return err }) // deckd may be writing.
		}
		run(`INSERT INTO deckd_version (version_id, is_applied) VALUES (999, true)`)
		l.Deckctl("backup", "newer")
		run(`DELETE FROM deckd_version WHERE version_id = 999`)
		lost := converse(l, "narwhal")
		l.Deckctl("devices", "revoke", "stolen")
		l.Must(daemon.Stop())

		whole := l.Read("out.tar.gz")
		middle := len(whole) / 2
		for name, c := range map[string][2]string{
			"empty": {"", "not a backup"}, "text": {"notes", "not a backup"}, "cut": {whole[:len(whole)-4], "damaged"},
			"flipped": {whole[:middle] + string([]byte{^whole[middle]}) + whole[middle+1:], "damaged"},
		} {
			l.Write(name, c[0])
			l.WantRefused(c[1], "backup", "--restore", name)
		}
		l.WantRefused("update deckd", "backup", "--restore", "newer")
		var found int
		if l.Must(db.QueryRow(`SELECT COUNT(*) FROM sessions WHERE id = '` + lost + `'`).Scan(&found)); found != 1 {
			t.Error("a refused file changed the store")
		}
		if left, _ := filepath.Glob(filepath.Join(l.Paths.State, "*-*-*")); len(left) > 0 {
			t.Errorf("refused files left %q", left)
		}
		said := l.Deckctl("backup", "--restore", "out.tar.gz")
		if replaced, _ := filepath.Glob(filepath.Join(l.Paths.State, "replaced-*", "*")); len(replaced) == 0 || !strings.Contains(said, filepath.Dir(replaced[0])) {
			t.Errorf("it kept %q and said %s", replaced, said)
		}

		daemon = l.Deckd()
		l.WantRefused("no session", "show", lost)
		if found := l.Deckctl("history", "walrus", "--json"); !strings.Contains(found, kept) || !strings.Contains(l.Deckctl("log", kept), "make secret") {
			t.Errorf("the session is not back whole: %s", found)
		}
		if devices := lab.Call(l, ops.ListDevices, ops.None{}); len(devices) != 1 || devices[0].Name != "stays" || len(lab.Call(l, ops.ListBudgets, ops.None{})) != 1 {
			t.Errorf("the devices are %+v, or the budget is gone", devices)
		}
		l.AwaitSession(busy.ID, "a message that is not sent again", func(s deck.SessionDetail) bool { return s.Messages[0].Status == deck.MessageUnconfirmed })
		converse(l, "orca")
		var epochs int
		if l.Must(db.QueryRow(`SELECT COUNT(DISTINCT epoch) FROM events`).Scan(&epochs)); epochs != 2 {
			t.Errorf("the events are of %d epochs", epochs)
		}
		if driver == "pgx" && (strings.Contains(l.Read("arguments"), "sesame") || l.Read("environment") != password+"\n") {
			t.Errorf("the password went astray: %s", l.Read("arguments"))
		}
		l.Must(daemon.Stop())
		l.Deckctl("uninstall", "--purge", "--yes")
		if left, _ := filepath.Glob(filepath.Join(l.Paths.State, "replaced-*")); len(left) > 0 {
			t.Errorf("a purge left %q", left)
		}
	})
}

func TestWithoutPgDumpABackupSaysSoAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	address := storetest.Postgres(t)
	l := lab.New(t)
	l.Setenv("DECKD_DATABASE_URL", address)
	path := l.Getenv("PATH")
	l.Setenv("PATH", l.Work)
	l.Deckd()
	l.Setenv("PATH", path)
	l.WantRefused("pg_dump is not on deckd's PATH", "backup", "out")
	if left, _ := os.ReadDir(l.Work); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestPruneIsADryRunUntilItIsApplied(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("DECKD_RETENTION", "off")
	l.Deckd()
	id := converse(l, "walrus")
	if said := l.Deckctl("prune", "--apply"); !strings.HasPrefix(said, "Nothing from before") {
		t.Errorf("by default: %s", said)
	}
	lab.Await(l, "all to be old", ops.Prune, ops.PruneOptions{OlderThan: "1s"}, func(p deck.Pruning) bool { return p.Sessions == 1 })
	if said := l.Deckctl("prune", "--older-than", "1s"); !strings.HasPrefix(said, "Would remove the bodies of 4 events") || !strings.Contains(l.Deckctl("log", id), "make secret") {
		t.Errorf("the dry run: %s", said)
	}
	l.Deckctl("prune", "--older-than", "1s", "--apply")
	if log := l.Deckctl("log", id); strings.Contains(log, "secret") || !strings.Contains(log, "Bash (details expired)") {
		t.Errorf("the log is %s", log)
	}
	if found := l.Deckctl("history", "walrus", "--json"); !strings.Contains(found, id) {
		t.Errorf("the history has %s", found)
	}
	for _, age := range []string{"", "30", "-1d", "0d", "1.5d", "99999d"} {
		if result := l.Run("deckctl", "prune", "--apply", "--older-than", age); result.Code != 2 {
			t.Errorf("%q: %s", age, result)
		}
	}
}

func TestBodiesExpireByThemselves(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("DECKD_RETENTION", "1s")
	l.Deckd()
	id := converse(l, "walrus")
	l.Eventually(func() error {
		prompt := l.Events(id, deck.KindPrompt)[0]
		return lab.Unless(prompt.BodyExpired && prompt.Text == "", "the prompt is %+v", prompt)
	})
}
