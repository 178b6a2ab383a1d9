package codex

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/drivers/agent/archivetest"
)

// Each folder of testdata is what that release wrote against the scripted model, without its own long texts: a run,
// a resume and, where it could, a fork that starts a subagent and is compacted. Half of all input came from the cache.
var recordings = map[string]struct {
	inputs   []int64 // of each session, oldest first
	replies  []int64
	priority int64 // input on that tier
}{
	"0.46.0":  {[]int64{14_000}, []int64{4}, 0},
	"0.98.0":  {[]int64{14_000, 57_300}, []int64{4, 7}, 0},
	"0.130.0": {[]int64{14_000, 57_300}, []int64{4, 7}, 0},
	"0.150.0": {[]int64{14_000, 40_300}, []int64{4, 5}, 22_300},
	"0.177.4": {[]int64{14_000, 64_300}, []int64{4, 8}, 46_300},
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t fataler, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatal(fmt.Sprintf("%s:\n got %#v\nwant %#v", what, got, want))
	}
}

func swept(t fataler, x *archivetest.Index, dir string) *archivetest.Index {
	t.Helper()
	_, err := x.Sweep(&archive{home: home(dir)})
	must(t, err)
	return x
}

func sessionsOf(x *archivetest.Index) []string { return slices.Sorted(maps.Keys(x.About)) }

func put(t fataler, path string, text []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, text, 0o600))
}

// recorded returns a release's rollouts, oldest first, by their paths in Codex's folder.
func recorded(t fataler, release string) (paths []string, texts [][]byte) {
	found, err := filepath.Glob(filepath.Join("testdata", release, "sessions/*/*/*/*"))
	must(t, err)
	for _, path := range found {
		text, err := os.ReadFile(path)
		must(t, err)
		paths, texts = append(paths, strings.TrimPrefix(path, filepath.Join("testdata", release))), append(texts, text)
	}
	return paths, texts
}

func TestEveryReleaseIsCountedAsItWasBilled(t *testing.T) {
	for release, billed := range recordings {
		t.Run(release, func(t *testing.T) {
			x := swept(t, new(archivetest.Index), filepath.Join("testdata", release))
			want := map[string]deck.Tokens{}
			for i, session := range sessionsOf(x) {
				want[session] = deck.Tokens{Input: billed.inputs[i] / 2, CacheRead: billed.inputs[i] / 2, Output: 50 * billed.replies[i]}
			}
			same(t, "sessions", len(want), len(billed.inputs))
			same(t, "usage", x.Sums(archivetest.BySession), want)
			same(t, "priority", 2*x.Sums(func(r deck.Response) string { return r.Tier })["priority"].Input, billed.priority)
			same(t, "of no model", x.Sums(func(r deck.Response) string { return r.Model })[""], deck.Tokens{})
			same(t, "faults", x.Faults(), deck.Faults{})

			first := sessionsOf(x)[0]
			same(t, "about", x.About[first], deck.About{Cwd: "/home/dev/app", Branch: "trunk"})
			same(t, "story", x.Story(first), []string{
				"user: Follow script 1.", "Bash: echo hi", "apply_patch: a.txt", "agent: First reply.", "user: Follow script 2.", "agent: Resumed reply.",
			})
		})
	}
}

func TestSubagentsJoinTheirSessionWithoutWhatTheyInherit(t *testing.T) {
	for release, want := range map[string][]string{
		"0.130.0": {"| user: Follow script 5.", "| spawn_agent: ", "| agent: Child reply."},
		"0.177.4": {"| spawn_agent: /root/child/grand", "| agent: Child reply.", "| agent: Grandchild reply."},
	} {
		x := swept(t, new(archivetest.Index), filepath.Join("testdata", release))
		fork := sessionsOf(x)[1]
		same(t, release, slices.DeleteFunc(x.Story(fork), func(line string) bool { return line[0] != '|' }), want)
		same(t, "title", x.About[fork].Title, "The fork")
	}
}

// Files grow by any number of bytes, are cut short, are archived and are copied, with scans in between.
func TestHoweverRolloutsComeAboutTheyReadTheSame(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		release := rapid.SampledFrom(slices.Sorted(maps.Keys(recordings))).Draw(r, "release")
		dir, x, now := t.TempDir(), new(archivetest.Index), time.Now()
		paths, texts := recorded(r, release)
		write := func(path string, text []byte) {
			put(r, dir+path, text)
			now = now.Add(time.Second)
			must(r, os.Chtimes(dir+path, now, now))
			swept(r, x, dir)
		}
		for i, path := range paths {
			for _, size := range rapid.SliceOfN(rapid.IntRange(0, len(texts[i])), 0, 2).Draw(r, "sizes") {
				write(path, texts[i][:size])
			}
			write(path, texts[i])
			if fate := rapid.IntRange(0, 3).Draw(r, "fate"); fate < 2 {
				if fate == 0 {
					must(r, os.Remove(dir+path))
				}
				write("/archived_sessions/"+filepath.Base(path), texts[i])
			}
		}
		whole := swept(r, new(archivetest.Index), filepath.Join("testdata", release))
		same(r, "responses", x.Responses, whole.Responses)
		for _, session := range sessionsOf(whole) {
			same(r, "story", x.Story(session), whole.Story(session))
		}
	})
}

func TestBadLinesAreCountedAndCostNothingElse(t *testing.T) {
	dir := t.TempDir()
	paths, texts := recorded(t, "0.177.4")
	lines := slices.Collect(bytes.Lines(texts[0]))
	const at = `{"timestamp":"2027-01-02T11:20:19.910Z",`
	lines = slices.Insert(lines, 2,
		[]byte("\x00\x00{\"type\":\"token_usage_record\"\n"),
		[]byte(at+`"type":"from_the_future","payload":{"id":7,"usage":[]}}`+"\n"),
		[]byte(at+`"type":"response_item","payload":{"type":"tool_search_call","arguments":{"query":"token_usage_record"}}}`+"\r\n"),
		[]byte(at+`"type":"event_msg","payload":{"type":"agent_message","message":"caf`+"\xe9"+`"}}`+"\n"),
		[]byte(at+`"type":"response_item","payload":{"type":"function_call_output","output":"`+strings.Repeat("token_count ", 1500<<10)+`"}}`+"\n"),
	)
	put(t, dir+paths[0], append(bytes.Join(lines, nil), at+`"type":"token_usage_record","payload":{"usage":{"input_tokens":9`...))
	x := swept(t, new(archivetest.Index), dir)
	same(t, "usage", x.Sums(archivetest.BySession), map[string]deck.Tokens{threadOf(paths[0]): {Input: 7000, CacheRead: 7000, Output: 200}})
	same(t, "faults", x.Faults(), deck.Faults{Torn: 1, Malformed: 1, Unknown: 1, InvalidText: 1, Oversized: 1})
}

// made writes rollouts by hand, for what no recording shows.
type made struct {
	t   *testing.T
	dir string
	at  time.Time
}

func newMade(t *testing.T) *made { return &made{t, t.TempDir(), time.Now().UTC()} }

func (m *made) id() string {
	m.at = m.at.Add(time.Second)
	return fmt.Sprintf("%08x-%04x-7000-8000-000000000000", m.at.UnixMilli()>>16, m.at.UnixMilli()&0xffff)
}

func (m *made) thread(meta string, records ...string) (id string) {
	id, text := m.id(), ""
	for _, record := range slices.Insert(records, 0, fmt.Sprintf(`"session_meta","payload":{"id":%q%s}`, id, meta)) {
		text += fmt.Sprintf(`{"timestamp":%q,"type":%s}`+"\n", m.at.Format(time.RFC3339Nano), record)
	}
	put(m.t, filepath.Join(m.dir, "sessions", m.at.Format("2006/01/02"), "rollout-2027-01-02T00-00-00-"+id+".jsonl"), []byte(text))
	return id
}

func (m *made) turn() string { return event(`"task_started","turn_id":%q`, m.id()) }

func (m *made) inputs() map[string]int64 {
	inputs := map[string]int64{}
	for session, used := range swept(m.t, new(archivetest.Index), m.dir).Sums(archivetest.BySession) {
		inputs[session] = used.Input
	}
	return inputs
}

func event(format string, args ...any) string {
	return `"event_msg","payload":{"type":` + fmt.Sprintf(format, args...) + "}"
}

func counter(sum, last int) string {
	return event(`"token_count","info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}`, sum, last)
}

func itemised(sum, last int) string {
	return fmt.Sprintf(`"token_usage_record","payload":{"response_id":"1","usage":{"input_tokens":%d},"thread_token_usage":{"total_tokens":%d}}`, last, sum)
}

func TestEqualCountersOfDifferentThreadsEachCount(t *testing.T) {
	m := newMade(t)
	a, b, c := m.thread("", counter(5, 5)), m.thread("", counter(5, 5)), m.thread("", m.turn(), counter(5, 5), counter(10, 5))
	same(t, "inputs", m.inputs(), map[string]int64{a: 5, b: 5, c: 10})
}

func TestAForkThatRepeatsItsParentsCounterPaysNothingForIt(t *testing.T) {
	m := newMade(t)
	base := func(id string) string {
		return fmt.Sprintf(`,"forked_from_id":%q,"history_base":{"thread_id":%[1]q}`, id)
	}
	parent := m.thread("", m.turn(), counter(5, 5), counter(12, 7), counter(20, 8))
	idle := m.thread(base(parent))
	fork := m.thread(base(idle), m.turn(), counter(12, 7), counter(112, 100))
	same(t, "inputs", m.inputs(), map[string]int64{parent: 20, fork: 100})
}

func TestAThreadThatOldAndNewReleasesTookTurnsAt(t *testing.T) {
	m := newMade(t)
	id := m.thread("",
		m.turn(), counter(1, 1),
		m.turn(), counter(1, 1), itemised(11, 10), counter(11, 10), itemised(21, 10), // Its counter comes only with the next turn.
		m.turn(), counter(21, 10), counter(121, 100),
	)
	same(t, "inputs", m.inputs(), map[string]int64{id: 121})
}

func TestCachedTokensAreTakenOutOfTheInput(t *testing.T) {
	same(t, "tokens", tokenUsage{Input: 100, Read: 60, Written: 30, Output: 5}.tokens(), deck.Tokens{Input: 10, CacheRead: 60, CacheWrite: 30, Output: 5})
}

func TestSubagentsThatNameOnlyTheirParentsReachTheirSession(t *testing.T) {
	m := newMade(t)
	root, other := m.thread("", counter(1, 1)), m.thread("", counter(7, 7))
	parent := root
	for range 3 {
		parent = m.thread(fmt.Sprintf(`,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%q}}}`, parent), counter(10, 10))
	}
	same(t, "inputs", m.inputs(), map[string]int64{root: 31, other: 7})

	listed := 0
	(&archive{home: home(m.dir)}).ListSession(t.Context(), root, deck.Seat{}, func(deck.Transcript) { listed++ })
	same(t, "transcripts of the live session", listed, 4)
}

func TestOnlyWhatAPersonWroteIsAPrompt(t *testing.T) {
	m := newMade(t)
	id := m.thread("",
		event(`"user_message","kind":"environment_context","message":"<cwd>/srv</cwd>"`),
		`"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"# AGENTS.md"}]}`,
		event(`"user_message","message":"## Open tabs:\n- a.go\n\n## My request for Codex:\nRename it.\n"`),
	)
	same(t, "story", swept(t, new(archivetest.Index), m.dir).Story(id), []string{"user: Rename it."})
}
