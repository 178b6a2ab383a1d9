package hub_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

func newReplicas(t *testing.T) (first, second *lab.Lab, database string) {
	database = storetest.Postgres(t)
	first, second = lab.New(t), lab.New(t)
	first.Setenv("DECKD_DATABASE_URL", database)
	second.Setenv("DECKD_DATABASE_URL", database)
	return first, second, database
}

func TestAnyReplicaServesAnyClientAndReachesAnyWorker(t *testing.T) {
	t.Parallel()
	first, second, _ := newReplicas(t)
	worker := lab.New(t)
	leader := first.Deckd()
	follower := second.Deckd()
	worker.Deckd()
	worker.Join(second, "rack", deck.RelayTerms{URL: follower.URL})
	session := payload.NewSession(worker.Work, worker.ClaudeDir)

	token := lab.Call(first, ops.CreateToken, ops.NewToken{Name: "script", Scope: deck.ScopeAnswer}).Token
	stream, err := client.Remote(follower.URL, token).Stream(t.Context(), ops.StreamOptions{})
	first.Must(err)
	defer stream.Close()
	approveOn := func(replica *lab.Lab) {
		t.Helper()
		hook := worker.StartHook(session.Shell("make deploy").Ask())
		request := replica.AwaitRequest()
		replica.Deckctl("approve", request.ID)
		if reply := worker.Wait(hook).Stdout; !strings.Contains(reply, `"allow"`) {
			t.Fatalf("the hook has replied %q", reply)
		}
		for _, l := range []*lab.Lab{replica, second} {
			lab.Await(l, "no request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 0 })
		}
	}
	approveOn(first)
	approveOn(second)
	for message := (client.Message{}); message.Type != deck.RequestClosedPatch; {
		message, err = stream.Next(t.Context())
		first.Must(err)
	}

	if link := lab.Call(second, ops.CreateLogin, ops.NewLogin{SameUser: true}).URL; !strings.HasPrefix(link, follower.URL+"/#login=") {
		t.Errorf("the follower's login link is %s", link)
	} else {
		_, err := client.Call(t.Context(), client.Remote(follower.URL, ""), ops.RedeemLogin, ops.LoginCode{Code: link[strings.Index(link, "=")+1:]})
		first.Must(err)
	}
	own := payload.NewSession(second.Work, second.ClaudeDir)
	second.Hook(own.Prompt("on the follower"))
	if report := second.Run("deckctl", "doctor"); !strings.Contains(report.Stdout, "postgres") {
		t.Errorf("doctor says %s", report)
	}
	first.Deckctl("devices", "revoke", "script")
	for err == nil {
		_, err = stream.Next(t.Context())
	}
	second.Eventually(func() error {
		_, err := client.Call(t.Context(), client.Remote(follower.URL, token), ops.ListSessions, ops.SessionFilter{})
		return lab.Unless(deck.CodeOf(err) == deck.Unauthorized, "a revoked token gets %v", err)
	})

	wantNoLateCall(first, second, leader)
	approveOn(second)

	// Neither a restart nor a stop of the follower is the leader's.
	leading, following := lab.Call(first, ops.Status, ops.None{}), lab.Call(second, ops.Status, ops.None{})
	lab.Call(second, ops.Restart, ops.RestartOptions{})
	lab.Await(second, "a new start", ops.Status, ops.None{}, func(s deck.Status) bool { return s.StartedAt.After(following.StartedAt) })
	second.Deckctl("daemon", "stop")
	second.Wait(follower.Process)
	second.Setenv("DECKD_LISTEN", strings.TrimPrefix(follower.URL, "http://"))
	second.Deckd()
	if now := lab.Call(first, ops.Status, ops.None{}); !now.StartedAt.Equal(leading.StartedAt) {
		t.Error("the leader has restarted")
	}

	leader.Kill()
	second.Eventually(func() error {
		machines, err := lab.Try(second, ops.ListMachines, ops.None{})
		return lab.Unless(err == nil && len(machines) == 2 && machines[1].Reachable, "the machines are %+v (%v)", machines, err)
	})
	approveOn(second)
}

// wantNoLateCall has the leader stand still until the follower has given it up.
func wantNoLateCall(first, second *lab.Lab, leader *lab.Daemon) {
	first.NeedOwnNetwork() // And so Linux.
	leader.Signal(syscall.SIGSTOP)
	first.Eventually(func() error {
		return lab.Unless(strings.Contains(first.Read(fmt.Sprintf("/proc/%d/stat", leader.PID)), ") T "), "the leader still runs")
	})
	// Not through deckctl, which may lose patience first.
	_, unanswered := lab.Try(second, ops.CreateToken, ops.NewToken{Name: "late", Scope: deck.ScopeView})
	_, unsent := lab.Try(second, ops.ListSessions, ops.SessionFilter{})
	if deck.CodeOf(unanswered) != deck.Unavailable || !strings.Contains(fmt.Sprint(unsent), "nothing was done") {
		first.T.Errorf("a command got %v, and then a list %v", unanswered, unsent)
	}
	leader.Signal(syscall.SIGCONT)
	lab.Await(second, "the worker", ops.ListMachines, ops.None{}, func(m []deck.Machine) bool { return len(m) == 2 && m[1].Reachable })
	if devices := second.Deckctl("devices"); strings.Contains(devices, "late") || !strings.Contains(devices, "rack") {
		first.T.Errorf("the devices are\n%s", devices)
	}
}

func TestACronAndTheSchedulerFireOnceAcrossAChangeOfLeader(t *testing.T) {
	t.Parallel()
	first, second, database := newReplicas(t)
	claude := first.Claude(lab.CurrentClaude)
	second.Claude(lab.CurrentClaude)
	second.Setenv("ANTHROPIC_BASE_URL", claude.ModelURL)
	leader := first.Deckd()
	second.Deckd()
	task := deck.NewTask{Prompt: claude.Script(model.Say("Done.")).Cue, Workspace: deck.InScratch, NoReview: true}
	lab.Call(second, ops.SetScheduler, deck.ScheduleChange{Enabled: new(true)})
	cron := lab.Call(second, ops.AddCron, deck.NewCron{Name: "nightly", Schedule: "@every 24h", Task: task})

	db, began := connectTo(first, database), time.Now().Truncate(time.Second)
	setDue := func(at time.Time) {
		_, err := db.Exec(t.Context(), `UPDATE crons SET data = (data::jsonb - 'last_task' || jsonb_build_object('next_at', $1::text))::text WHERE id = $2`, at.Format(time.RFC3339), cron.ID)
		first.Must(err)
	}
	wantRuns := func(count int) {
		t.Helper()
		// Any change has the crons read again.
		second.Eventually(func() error {
			_, err := lab.Try(second, ops.AddCron, deck.NewCron{Name: fmt.Sprint("nudge", time.Now().UnixNano()), Schedule: "@daily", Disabled: true, Task: task})
			return err
		})
		lab.Await(second, "the cron to fire", ops.ListCrons, ops.None{}, func(crons []deck.Cron) bool { return crons[0].NextAt.After(began) })
		tasks := lab.Call(second, ops.ListTasks, ops.TaskFilter{})
		if len(tasks) != count {
			t.Fatalf("there are %d tasks, want %d", len(tasks), count)
		}
		for _, task := range tasks {
			story := lab.TaskStory(second.AwaitTaskStatus(task.ID, deck.TaskDone))
			if starts := slices.DeleteFunc(slices.Clone(story), func(kind string) bool { return !strings.HasSuffix(kind, ".started") }); !slices.Equal(starts, []string{"task.started", "worker.started"}) {
				t.Errorf("the events of task %s are %q", task.ID, story)
			}
		}
	}
	setDue(began.Add(-time.Hour))
	wantRuns(1)
	setDue(began.Add(-time.Hour)) // As if it had died between adding the task and noting that.
	// The follower also has to outwait a writer that is slow to go.
	writer, locked := connectTo(first, database), make(chan error, 1)
	go func() {
		_, err := writer.Exec(t.Context(), `SELECT pg_advisory_lock(hashtext('deckd ' || current_schema()))`)
		locked <- err
	}()
	first.Eventually(func() error {
		return db.QueryRow(t.Context(), `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted`).Scan(new(int))
	})
	leader.Kill()
	first.Must(<-locked)
	second.Eventually(func() error {
		return lab.Unless(strings.Contains(second.Read(second.Paths.Log()), "cannot take the lead yet"), "the follower has not tried to lead")
	})
	first.Must(writer.Close(t.Context()))
	wantRuns(1)
	first.Deckd()
	setDue(began.Add(-time.Minute))
	wantRuns(2)
}
