package judge

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
	"deckd/drivers/agent/child"
	"deckd/drivers/process"
)

// endPatience lets an agent that is told to end take its files away, before it is killed.
const endPatience = 500 * time.Millisecond

// booth is where an agent is asked: an empty folder, within one for the files that its options name.
type booth struct {
	files string
	order deck.Launch
	agent string
	// system is the file with the system prompt.
	system string
}

// openBooth returns one that is to be closed even after an error.
func (o Options) openBooth(prompt grade.Prompt) (booth, error) {
	files, err := os.MkdirTemp("", "deckd-judge-")
	if err != nil {
		return booth{}, grade.Down("%w", err)
	}
	dir := filepath.Join(files, deck.JudgeFolder)
	b := booth{files: files, order: deck.Launch{Dir: dir, Env: append(deck.Inherit(o.Env), "PWD="+dir)}, agent: o.Agent}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return b, grade.Down("%w", err)
	}
	b.system, err = b.write("instructions.txt", []byte(prompt.System))
	return b, err
}

func (b booth) close() { _ = os.RemoveAll(b.files) }

func (b booth) write(name string, text []byte) (path string, err error) {
	path = filepath.Join(b.files, name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return "", grade.Down("%w", err)
	}
	return path, nil
}

// ran is what an agent has left.
type ran struct {
	out []byte
	// why it ended, with its last words
	why string
	// log is the end of its stderr.
	log string
}

// run ends the agent, with all that it has started, once ctx ends or its output passes the limit.
func (b booth) run(ctx context.Context, input string, limit int, args ...string) (ran, error) {
	agent, err := child.Start(b.order, b.agent, args...)
	if err != nil {
		return ran{}, grade.Down("%w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		select {
		case <-agent.Exited():
		case <-ctx.Done():
			patience, stop := context.WithTimeout(context.WithoutCancel(ctx), endPatience)
			defer stop()
			process.Reap(patience, agent.Seat.PID, nil)
		}
	}()
	go func() {
		_, _ = io.WriteString(agent.In, input) // An agent that does not read says why by its exit.
		_ = agent.In.Close()
	}()
	out, _ := io.ReadAll(io.LimitReader(agent.Out, int64(limit)+1)) // The pipe is closed soon after the exit, whoever else holds it.
	if len(out) > limit {
		cancel()
	}
	<-ended
	why := agent.Wait().Error()
	if len(out) > limit {
		return ran{}, errTooLarge
	}
	return ran{out, why, agent.Errors()}, ctx.Err()
}
