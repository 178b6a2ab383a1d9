package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
)

const (
	longThread, shortThread = 10_000, 10
	openLimit               = 300 * time.Millisecond
	// scrollStep is a hard flick: 18,000 pixels a second.
	scrollStep = 300
	// frameLimit allows for one frame that is dropped at 60 Hz.
	frameLimit = 34 * time.Millisecond
)

//go:embed thread.js
var threadScript string

// measureThread opens a long conversation in Chromium, and scrolls to its start.
func measureThread(b *bench) error {
	home, err := b.home()
	if err != nil {
		return err
	}
	return b.inLab(home, func(l *lab.Lab) {
		long, short := writeThread(l, longThread), writeThread(l, shortThread)
		_, err := b.deckdIn(home)
		l.Must(err)
		l.Deckctl("history", "step") // It waits for the first scan.
		tab := browser.Open(l)
		preload(tab, threadScript)
		tab.Do(chromedp.Navigate(lab.Call(l, ops.CreateLogin, ops.NewLogin{}).URL))
		tab.Do(chromedp.WaitVisible(browser.Showing("Inbox")))
		shortOpens, shortLoads := b.timeOpenings(tab, short)
		opens, loads := b.timeOpenings(tab, long)
		b.under("Opening 10,000 messages in the page, p50", opens.percentile(50), openLimit, "10 messages "+millis(shortOpens.percentile(50)))
		b.under("The same with a load of the page, p50", loads.percentile(50), openLimit, "10 messages "+millis(shortLoads.percentile(50)))
		l.Must(b.timeScrolling(tab))
	})
}

func fromMillis(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func (b *bench) timeOpenings(tab *browser.Tab, id string) (opens, loads samples) {
	for range b.rounds {
		opens = append(opens, fromMillis(browser.Evaluate[float64](tab, fmt.Sprintf("timeOpening(%q)", id))))
		tab.Do(chromedp.Reload())
		loads = append(loads, fromMillis(browser.Evaluate[float64](tab, "loadTime")))
	}
	return opens, loads
}

// scrolling is what thread.js saw.
type scrolling struct {
	Intervals []float64 `json:"intervals"`
	Jump      float64   `json:"jump"`
	Elements  int       `json:"elements"`
	Blank     int       `json:"blank"`
	Top       bool      `json:"top"`
}

func (b *bench) timeScrolling(tab *browser.Tab) error {
	scroll := func(pixels int, into *samples) scrolling {
		seen := browser.Evaluate[scrolling](tab, fmt.Sprintf("scrollUp(%d, 120)", pixels))
		for _, interval := range seen.Intervals {
			*into = append(*into, fromMillis(interval))
		}
		return seen
	}
	var still, frames samples
	atRest := scroll(0, &still)
	var all scrolling
	for !all.Top {
		if len(frames) > 2*longThread || b.ctx.Err() != nil {
			return fmt.Errorf("the start was not reached in %d frames", len(frames))
		}
		seen := scroll(scrollStep, &frames)
		all = scrolling{Jump: max(all.Jump, seen.Jump), Elements: max(all.Elements, seen.Elements), Blank: all.Blank + seen.Blank, Top: seen.Top}
	}
	for _, p := range []float64{50, 99} {
		b.under(fmt.Sprintf("A frame while scrolling to its start, p%.0f", p), frames.percentile(p), frameLimit, "at rest "+millis(still.percentile(p)))
	}
	b.judge(all.Jump <= 1, row{"The largest jump of the view", fmt.Sprintf("%.1f px", all.Jump), "at most 1 px", ""})
	b.judge(all.Blank*100 < len(frames), row{"Frames that were half empty", fmt.Sprint(all.Blank), "under 1%", fmt.Sprint("of ", len(frames))})
	b.judge(all.Elements < longThread/2, row{"The most elements in the thread", fmt.Sprint(all.Elements), fmt.Sprint("under ", longThread/2), fmt.Sprint("on opening ", atRest.Elements)})
	return nil
}

// writeThread writes a transcript of Claude Code with prompts, calls and replies in Markdown of many lengths.
func writeThread(l *lab.Lab, messages int) (id string) {
	type object = map[string]any
	id = fmt.Sprintf("00000000-0000-4000-8000-%012d", messages)
	var transcript strings.Builder
	var parent any
	records := 0
	add := func(role string, content any) {
		records++
		uuid := fmt.Sprintf("%08d-0000-4000-9000-%012d", records, messages)
		l.Must(json.NewEncoder(&transcript).Encode(object{
			"type": role, "uuid": uuid, "parentUuid": parent, "sessionId": id, "cwd": l.Work, "timestamp": time.Now().Add(-time.Hour).UTC(),
			"message": object{"id": "msg_" + uuid, "role": role, "model": "claude-sonnet-4-6", "content": content},
		}))
		parent = uuid
	}
	for step := range messages / 2 {
		add("user", fmt.Sprintf("Step %d: %s", step, strings.Repeat("make the importer give up on a bad invoice. ", 1+step%4)))
		if call := fmt.Sprint("toolu_", step); step%2 == 0 {
			add("assistant", []object{{"type": "tool_use", "id": call, "name": "Bash", "input": object{"command": "go test ./importer"}}})
			add("user", []object{{"type": "tool_result", "tool_use_id": call, "content": strings.Repeat("ok  importer 0.2s\n", 1+step%90)}})
		}
		reply := strings.Repeat("Each **retry** resets `attempts`, so the loop never ends. ", 1+step%7) + []string{
			"", "\n\n- Move it out of the loop\n- Add a *test*", "\n\n```go\n" + strings.Repeat("attempts++\n", 1+step%12) + "```", "\n\n| Try | Wait |\n| --- | --- |\n| 1 | 2 s |",
		}[step%4]
		add("assistant", []object{{"type": "text", "text": reply}})
	}
	l.Write(filepath.Join(l.Getenv("CLAUDE_CONFIG_DIR"), "projects", "work", id+".jsonl"), transcript.String())
	return id
}
