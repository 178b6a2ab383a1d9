package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"deckd/actors/deck"
)

// thread is what every row of a transcript repeats.
type thread struct {
	session, agent, cwd, branch, model string
	now                                time.Time
}

// transcript is a file in the making. Rows are printed, not marshalled, which is what makes gigabytes quick.
type transcript struct {
	*generator
	thread
	file    *os.File
	out     *bufio.Writer
	made    time.Time
	line    []byte
	last    string // the newest row's uuid, as JSON
	context int64
	opening *opening // while it is being written
}

// opening is a session's first turn, for a fork to copy.
type opening struct {
	rows          []byte
	session, last string
	ended, made   time.Time
}

func (g *generator) create(path string, of thread) (*transcript, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	g.truth.Files++
	return &transcript{generator: g, thread: of, file: file, out: bufio.NewWriterSize(file, 128<<10), made: time.Now(), last: "null", context: 12_000}, err
}

func (t *transcript) close() error {
	return errors.Join(t.out.Flush(), t.file.Close(), os.Chtimes(t.file.Name(), t.now, t.now))
}

func (t *transcript) write(text []byte) {
	_, _ = t.out.Write(text) // Flush reports it.
	t.truth.Bytes += int64(len(text))
	if t.opening != nil {
		t.opening.rows = append(t.opening.rows, text...)
	}
}

func (t *transcript) printf(format string, args ...any) {
	t.line = fmt.Appendf(t.line[:0], format, args...)
	t.write(t.line)
}

func (t *transcript) stamp() string { return t.now.Format("2006-01-02T15:04:05.000Z") }

func (t *transcript) wait(most time.Duration) {
	t.now = t.now.Add(most/20 + time.Duration(t.Int64N(int64(most))))
}

// row writes a record of the conversation around its own fields.
func (t *transcript) row(kind, fields string, args ...any) {
	t.printf(`{"parentUuid":%s,"isSidechain":%t,`, t.last, t.agent != "")
	if t.agent != "" {
		t.printf(`"agentId":"%s",`, t.agent)
	}
	t.last = `"` + t.uuid() + `"`
	t.printf(fields, args...)
	t.printf(`,"type":"%s","uuid":%s,"timestamp":"%s","userType":"external","cwd":"%s","sessionId":"%s","version":"2.1.240","gitBranch":"%s"}`+"\n",
		kind, t.last, t.stamp(), t.cwd, t.session, t.branch)
}

// open writes the first turn.
func (t *transcript) open() *opening {
	first := &opening{session: t.session, made: t.made}
	t.opening = first
	t.turn()
	first.last, first.ended, t.opening = t.last, t.now, nil
	return first
}

func (t *transcript) copy(source *opening) {
	t.truth.Forks++
	t.write(bytes.ReplaceAll(source.rows, []byte(source.session), []byte(t.session)))
	if t.last = source.last; t.now.Before(source.ended) {
		t.now = source.ended
	}
}

func (t *transcript) finish() {
	mark := fmt.Sprintf("zq%012x", t.Uint64()>>16)
	t.truth.Marks[t.session] = mark
	t.prompt(t.prose(20, 200) + " " + mark + " " + t.prose(20, 200))
	t.respond(nil)
	t.printf(`{"type":"summary","summary":"%s","leafUuid":%s}`+"\n", t.prose(15, 50), t.last)
	if t.chance(0.02) {
		t.truth.Torn++
		t.printf(`{"parentUuid":%s,"type":"assistant","message":{"model":"%s","id":"%s","usage":{"output_tokens":4321,"input_tok`, t.last, t.model, t.token("msg_01", 22))
	}
}

func (t *transcript) prompt(text string) {
	t.wait(4 * time.Minute)
	t.truth.TextBytes += int64(len(text))
	t.row("user", `"message":{"role":"user","content":"%s"}`, text)
}

func (t *transcript) turn() {
	if t.agent == "" {
		t.printf(`{"type":"file-history-snapshot","messageId":"%s","snapshot":{"trackedFileBackups":{},"timestamp":"%s"},"isSnapshotUpdate":false}`+"\n", t.uuid(), t.stamp())
	}
	t.prompt(t.prose(20, 600))
	for range int(7 * t.ExpFloat64()) {
		calls := make([]string, pick(t.writer, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3))
		for i := range calls {
			calls[i] = t.token("toolu_01", 22)
		}
		t.respond(calls)
		for _, call := range calls {
			t.result(call)
		}
	}
	if t.respond(nil); t.chance(0.02) {
		t.row("assistant", `"message":{"id":"%s","model":"<synthetic>","role":"assistant","type":"message","usage":%s,"content":[{"type":"text","text":"API Error: 529"}]},"isApiErrorMessage":true`,
			t.uuid(), usage(Sum{}))
	}
	t.row("system", `"subtype":"turn_duration","durationMs":%d,"isMeta":false`, t.between(1000, 300_000))
}

func (t *transcript) respond(calls []string) {
	t.wait(15 * time.Second)
	var blocks []string
	if t.chance(0.4) {
		blocks = append(blocks, fmt.Sprintf(`{"type":"thinking","thinking":"%s","signature":"%s"}`, t.prose(80, 1500), t.token("Eq", 300)))
	}
	if len(calls) == 0 || t.chance(0.6) {
		text := t.prose(30, 1200)
		t.truth.TextBytes += int64(len(text))
		blocks = append(blocks, `{"type":"text","text":"`+text+`"}`)
	}
	for _, call := range calls {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"%s",%s}`, call, t.tool()))
	}

	billed := Sum{Tokens: deck.Tokens{Input: t.between(1, 60), Output: t.between(20, 1800), CacheWrite: t.between(50, 4000), CacheRead: t.context}, Responses: 1}
	billed.CacheWriteHour = pick(t.writer, 0, billed.CacheWrite)
	if t.context += billed.CacheWrite; t.context > 165_000 {
		t.context = 22_000 // Compacted.
	}
	t.truth.bill(&t.thread, billed)

	told, stop := billed, "null"
	told.Output = pick(t.writer, billed.Output, t.between(1, 9))
	message, request := t.token("msg_01", 22), t.token("req_01", 22)
	for i, block := range blocks {
		if i == len(blocks)-1 {
			told, stop = billed, []string{`"end_turn"`, `"tool_use"`}[min(len(calls), 1)]
		}
		t.row("assistant", `"message":{"model":"%s","id":"%s","type":"message","role":"assistant","content":[%s],"stop_reason":%s,"stop_sequence":null,"usage":%s},"requestId":"%s"`,
			t.model, message, block, stop, usage(told), request)
	}
}

func usage(of Sum) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,"service_tier":"standard",`+
		`"cache_creation":{"ephemeral_1h_input_tokens":%d,"ephemeral_5m_input_tokens":%d}}`,
		of.Input, of.CacheWrite, of.CacheRead, of.Output, of.CacheWriteHour, of.CacheWrite-of.CacheWriteHour)
}

func (t *transcript) tool() string {
	file := t.cwd + "/" + t.word() + "/" + t.word() + ".ts"
	switch t.IntN(4) {
	case 0:
		return fmt.Sprintf(`"name":"Read","input":{"file_path":"%s"}`, file)
	case 1:
		return fmt.Sprintf(`"name":"Bash","input":{"command":"npm test -- %s","description":"%s"}`, t.word(), t.prose(10, 30))
	case 2:
		return fmt.Sprintf(`"name":"Edit","input":{"file_path":"%s","old_string":"%s","new_string":"%s"}`, file, t.code(t.between(40, 500)), t.code(t.between(40, 900)))
	}
	return fmt.Sprintf(`"name":"Grep","input":{"pattern":"%s","path":"%s"}`, t.word(), t.cwd)
}

func (t *transcript) result(call string) {
	if t.wait(6 * time.Second); t.chance(0.2) {
		t.row("progress", `"data":{"type":"hook_progress","hookEvent":"PostToolUse","hookName":"PostToolUse"},"toolUseID":"%s"`, call)
	}
	size := min(50+int64(math.Exp(7+1.4*t.NormFloat64())), 100_000)
	if t.chance(0.002) {
		size = t.between(200_000, 1_000_000)
	}
	output := t.code(size)
	if t.chance(0.01) { // The agent has read a transcript.
		bait := Sum{Tokens: deck.Tokens{Input: 700_000, Output: 700_000}}
		output = slices.Concat(output, []byte(escape(fmt.Sprintf(
			`{"message":{"model":"%s","id":"%s","usage":%s},"type":"assistant","timestamp":"%s"}`+"\n", opus, t.token("msg_01", 22), usage(bait), t.stamp()))))
	}
	t.row("user", `"message":{"role":"user","content":[{"tool_use_id":"%s","type":"tool_result","content":"%s"}]},"toolUseResult":{"stdout":"%[2]s","stderr":"","interrupted":false}`, call, output)
}
