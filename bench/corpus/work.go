package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// WorkRepos is how many repositories share the work.
const WorkRepos = 20

const (
	filesInRepo  = 40
	workDays     = 20
	firstTrailer = "// End of file."
)

type fields = map[string]any

// Span says how much work there is.
type Span struct {
	Episodes, Days int
	PerSession     int // episodes; from one to seven if zero
}

// Worked is a session whose transcript was written.
type Worked struct {
	ID, Dir, Transcript string
	Start, End          time.Time
	Bytes               int64
}

// WriteWork writes the work of the last weeks, as WriteSpan does, and returns the transcripts' size.
func WriteWork(claudeDir, reposDir string, episodes int, seed uint64) (size int64, err error) {
	sessions, err := WriteSpan(claudeDir, reposDir, Span{Episodes: episodes, Days: workDays}, seed)
	for _, session := range sessions {
		size += session.Bytes
	}
	return size, err
}

// WriteSpan writes Claude Code transcripts, and the WorkRepos git repositories that they edit.
// Each episode reads a file, adds a function, runs the tests and mends it; most pass and are committed.
func WriteSpan(claudeDir, reposDir string, span Span, seed uint64) (sessions []Worked, err error) {
	random, first := rand.New(rand.NewPCG(seed, 9)), time.Now().AddDate(0, 0, -span.Days).UTC()
	for n := range WorkRepos {
		count := (span.Episodes + n) / WorkRepos
		w := &work{random: random, dir: filepath.Join(reposDir, fmt.Sprint("service", n)), at: first}
		pause := time.Duration(span.Days-1) * 24 * time.Hour / time.Duration(max(count, 1))
		for file := range w.files {
			w.files[file] = "package importer\n\n" + w.function(fmt.Sprint("start", file)) + firstTrailer + "\n"
			w.commit(file)
		}
		for began := w.at; count > 0 && err == nil; {
			w.session, w.parent = fmt.Sprintf("%08x-0000-4000-8000-%012x", random.Uint32(), random.Uint64()>>16), nil
			session := Worked{ID: w.session, Dir: w.dir, Start: began.Add(pause)}
			for left := min(cmp.Or(span.PerSession, 1+random.IntN(7)), count); left > 0; left, count = left-1, count-1 {
				began = began.Add(pause)
				w.at = began
				w.episode()
			}
			session.End, session.Bytes = w.at, int64(w.transcript.Len())
			session.Transcript, err = w.save(claudeDir)
			sessions = append(sessions, session)
		}
		if err == nil {
			err = w.makeRepository()
		}
		if err != nil {
			return nil, err
		}
	}
	return sessions, nil
}

// work is one repository, and the session that is being written in it.
type work struct {
	random              *rand.Rand
	dir, session, model string
	files               [filesInRepo]string
	at                  time.Time
	parent              any
	transcript, commits bytes.Buffer
}

func (w *work) words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = Word(w.random.IntN(3000))
	}
	return strings.Join(words, " ")
}

func (w *work) function(name string) string {
	text := fmt.Sprintf("// %s handles %s.\nfunc %[1]s(invoice *Invoice) error {\n", name, w.words(5))
	for range 1 + w.random.IntN(4) {
		text += fmt.Sprintf("\tif invoice.Total%d > limit%d {\n\t\treturn errors.New(%q)\n\t}\n", w.random.IntN(1e6), w.random.IntN(1e6), w.words(4))
	}
	return text + "\treturn nil\n}\n\n"
}

func (w *work) record(role string, content any, more fields) {
	w.at = w.at.Add(time.Duration(500+w.random.IntN(8000)) * time.Millisecond)
	id := fmt.Sprintf("%08x-0000-4000-9000-%012x", w.random.Uint32(), w.random.Uint64()>>16)
	message := fields{"role": role, "content": content}
	if role == "assistant" {
		message["id"], message["model"], message["type"] = "msg_"+id, w.model, "message"
		message["usage"] = fields{"input_tokens": 4, "output_tokens": 50 + w.random.IntN(400), "cache_read_input_tokens": 20_000 + w.random.IntN(9000)}
	}
	more["type"], more["uuid"], more["parentUuid"], more["message"], more["timestamp"] = role, id, w.parent, message, w.at
	more["sessionId"], more["cwd"], more["gitBranch"], more["version"], more["isSidechain"] = w.session, w.dir, "main", "2.1.358", false
	_ = json.NewEncoder(&w.transcript).Encode(more) // A buffer takes all, and the values are plain.
	w.parent = id
}

func (w *work) say(text string) {
	w.record("assistant", []fields{{"type": "text", "text": text}}, fields{})
}

func (w *work) call(tool string, input fields, output string, failed bool, outcome fields) {
	id := fmt.Sprintf("toolu_%016x", w.random.Uint64())
	w.record("assistant", []fields{{"type": "tool_use", "id": id, "name": tool, "input": input}}, fields{})
	w.record("user", []fields{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}}, fields{"toolUseResult": outcome})
}

func (w *work) path(file int) string { return fmt.Sprintf("importer/step%d.go", file) }

func (w *work) edit(file int, before, after string) {
	path, lines := filepath.Join(w.dir, w.path(file)), []string{}
	for i, text := range []string{before, after} {
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, "-+"[i:i+1]+line)
		}
	}
	hunk := fields{"oldStart": 20, "oldLines": 1, "newStart": 20, "newLines": len(lines) - 1, "lines": lines}
	w.call("Edit", fields{"file_path": path, "old_string": before, "new_string": after}, "The file "+path+" has been updated.", false,
		fields{"filePath": path, "oldString": before, "newString": after, "structuredPatch": []fields{hunk}})
	w.files[file] = strings.Replace(w.files[file], before, after, 1)
}

func (w *work) test(passes bool) {
	output := strings.Repeat("ok  \texample.com/service/store\t0.214s\n", 3+w.random.IntN(12))
	if !passes {
		output = "Exit code 1\n" + output + "--- FAIL: TestImport (0.00s)\n    step_test.go:31: " + w.words(12) + "\nFAIL\nFAIL\texample.com/service/importer\t0.102s\n"
	}
	w.call("Bash", fields{"command": "cd " + w.dir + " && go test ./...", "description": "Run the tests"}, output, !passes, fields{"stdout": output})
}

func (w *work) episode() {
	file, name := w.random.IntN(filesInRepo), fmt.Sprintf("check%x", w.random.Uint32())
	before, passes := w.files[file], w.random.IntN(5) > 0
	w.model = []string{sonnet, opus, haiku}[w.random.IntN(3)]
	w.record("user", "Add "+name+" to the importer: "+w.words(25), fields{})
	w.call("Grep", fields{"pattern": name}, "No files found", false, fields{"numFiles": 0})
	shown := before[:min(len(before), 3000)]
	w.call("Read", fields{"file_path": filepath.Join(w.dir, w.path(file))}, shown, false, fields{"file": fields{"content": shown}})
	w.say("I will add it. " + w.words(20))
	w.edit(file, firstTrailer, w.function(name)+firstTrailer)
	w.test(false)
	w.edit(file, "func "+name+"(invoice *Invoice) error {", "func "+name+"(invoice *Invoice) (err error) {")
	w.test(passes)
	w.say("I added " + name + ", and all tests pass. " + w.words(60))
	if w.random.IntN(2) == 0 {
		w.record("user", "Why there? "+w.words(10), fields{})
		w.say(w.words(80))
	}
	if !passes {
		w.files[file] = before
		return
	}
	w.at = w.at.Add(time.Minute)
	w.commit(file)
}

func (w *work) commit(file int) {
	fmt.Fprintf(&w.commits, "commit refs/heads/main\ncommitter Lab <lab@example.com> %d +0000\ndata 4\nWork\nM 644 inline %s\ndata %d\n%s\n",
		w.at.Unix(), w.path(file), len(w.files[file]), w.files[file])
}

func (w *work) save(claudeDir string) (path string, err error) {
	defer w.transcript.Reset()
	folder := filepath.Join(claudeDir, "projects", strings.NewReplacer("/", "-", ".", "-").Replace(filepath.ToSlash(w.dir)))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path = filepath.Join(folder, w.session+".jsonl")
	return path, os.WriteFile(path, w.transcript.Bytes(), 0o600)
}

func (w *work) makeRepository() error {
	for _, args := range [][]string{{"init", "-q", "-b", "main", w.dir}, {"-C", w.dir, "fast-import", "--quiet"}, {"-C", w.dir, "reset", "-q", "--hard"}} {
		git := exec.Command("git", args...) //nolint:noctx // It takes moments.
		if git.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}; args[2] == "fast-import" {
			git.Stdin = &w.commits
		}
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %q: %w: %s", args, err, out)
		}
	}
	return nil
}
