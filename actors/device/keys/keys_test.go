package keys

import (
	"flag"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// The keys of Suggested.
const firstSession, secondSession, stop, approve, deny, firstOption = "0", "1", "9", "10", "11", "12"

type desk struct {
	Pad
	now time.Time
}

func newDesk(keys []deck.PlacedKey, requests ...deck.Request) *desk {
	d := &desk{now: time.Unix(1, 0)}
	d.Place(keys)
	d.show(requests...)
	d.now = d.now.Add(Settle)
	return d
}

func viewOf(requests ...deck.Request) View {
	can := []deck.Ability{deck.CanStop}
	sessions := []deck.Session{{ID: "a", Title: "api", State: deck.Waiting, Can: can}, {ID: "b", Title: "web", State: deck.Working, Can: can}}
	return View{Scene: scene.Of(sessions, requests), Admitted: true}
}

func (d *desk) show(requests ...deck.Request) {
	d.Show(viewOf(requests...))
	d.Drawn(d.now)
}

func (d *desk) press(key string) Meaning {
	d.Down(key, d.now)
	meaning, _ := d.Up(key)
	return meaning
}

func shell(id, command string) deck.Request {
	r := deck.Request{ID: id, Session: "a", Kind: deck.PermissionRequest, Tool: "Bash"}
	r.Command = command
	return r
}

func TestAPressNamesTheRequestOfWhenItWentDown(t *testing.T) {
	d := newDesk(Suggested(), shell("old", "ls"))
	d.Down(approve, d.now)
	d.show(shell("new", "pwd"))
	d.now = d.now.Add(time.Minute)
	if meaning, err := d.Up(approve); err != nil || meaning.Answer.Request != "old" {
		t.Errorf("%+v, %v", meaning, err)
	}
	if meaning, err := d.Up(approve); err == nil {
		t.Errorf("a second release gives %+v", meaning)
	}
}

func TestAKeyThatHasJustChangedTakesNoPress(t *testing.T) {
	d := newDesk(Suggested(), shell("old", "ls"))
	if changed := d.Show(viewOf(shell("twin", "ls"))); len(changed) != 0 {
		t.Errorf("a request that looks the same redraws %d keys", len(changed))
	}
	d.now = d.now.Add(time.Minute)
	if meaning := d.press(approve); meaning != (Meaning{}) {
		t.Errorf("before the app has drawn it: %+v", meaning)
	}
	d.Drawn(d.now)
	d.now = d.now.Add(Settle - 1)
	for _, key := range []string{approve, deny} {
		if meaning := d.press(key); meaning != (Meaning{}) {
			t.Errorf("too early: %+v", meaning)
		}
	}
	d.now = d.now.Add(1)
	d.show(shell("twin", "ls"), shell("later", "pwd"))
	if meaning := d.press(approve); meaning.Answer != d.scene.Ask("twin").Press("1", true) {
		t.Errorf("after the pause, and with another request behind it: %+v", meaning)
	}
}

func TestARewordedRequestMustSettleAgain(t *testing.T) {
	d := newDesk(Suggested(), shell("r", "ls"))
	if d.show(shell("r", "ls; make")); d.press(approve) != (Meaning{}) {
		t.Error("it approves what has only just been drawn")
	}
}

func TestPickingASessionShowsItsRequestAndAimsStop(t *testing.T) {
	other := shell("other", "pwd")
	other.Session = "b"
	d := newDesk(Suggested(), shell("one", "ls"), other)
	if meaning := d.press(stop); meaning.Stop != "a" {
		t.Errorf("at first: %+v", meaning)
	}
	d.press(secondSession)
	d.show(shell("one", "ls"), other)
	if meaning := d.press(stop); meaning.Stop != "" {
		t.Errorf("at once: %+v", meaning)
	}
	d.now = d.now.Add(Settle)
	if d.press(stop).Stop != "b" || d.press(deny).Answer.Request != "other" || d.press(secondSession).Visit != "b" || d.press(firstSession).Visit != "" {
		t.Errorf("the keys are not for the second session: %+v", d.states)
	}
}

func TestWhatIsNotAllOnShowIsOnlyDenied(t *testing.T) {
	question := func(labels ...string) deck.Request {
		r := deck.Request{ID: "r", Session: "a", Kind: deck.QuestionRequest}
		r.Questions = []deck.Question{{Text: "Which?"}}
		for _, label := range labels {
			r.Questions[0].Options = append(r.Questions[0].Options, deck.Option{Label: label})
		}
		return r
	}
	dangerous, elsewhere := shell("r", "ls"), Suggested()
	dangerous.Danger = true
	for i := range elsewhere {
		if elsewhere[i].Role == deck.RequestKey {
			elsewhere[i].Pad = "another"
		}
	}
	for name, d := range map[string]*desk{
		"dangerous":        newDesk(Suggested(), dangerous),
		"long":             newDesk(Suggested(), shell("r", strings.Repeat("x", 4*4*keyColumns+1))),
		"no glyph":         newDesk(Suggested(), shell("r", "cat é")),
		"on another pad":   newDesk(elsewhere, shell("r", "ls")),
		"too many options": newDesk(Suggested(), question("a", "b", "c", "d")),
		"a long option":    newDesk(Suggested(), question("a", strings.Repeat("b", 37))),
	} {
		if d.press(approve) != (Meaning{}) || d.press(firstOption) != (Meaning{}) || d.press(deny).Answer.Request != "r" {
			t.Errorf("%s: %+v", name, d.states)
		}
	}
	if d := newDesk(Suggested(), shell("r", strings.Repeat("x", 4*4*keyColumns))); !d.press(approve).Answer.Whole {
		t.Error("a command that just fits cannot be approved")
	}
	if d := newDesk(Suggested(), question("a", "b", "c")); d.press(firstOption).Answer.Key != "1" || d.press(approve) != (Meaning{}) {
		t.Error("a question is not answered by its options alone")
	}
}

func TestWhatCanBeApprovedIsSpeltOutOnTheKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := []deck.PlacedKey{{ID: approve, Role: deck.ApproveKey, Row: 9}}
		for _, i := range rapid.SliceOfDistinct(rapid.IntRange(0, 11), rapid.ID).Draw(t, "places") {
			keys = append(keys, deck.PlacedKey{ID: "k" + strconv.Itoa(i), Role: deck.RequestKey, Column: i % 4, Row: i / 4 % 2, Dial: i >= 8})
		}
		command := strings.TrimSpace(rapid.StringMatching(`x([a-z/]{1,30}|[ \n\t]{1,2}){0,12}é?`).Draw(t, "command"))
		d := newDesk(keys, shell("r", command))
		if d.press(approve) == (Meaning{}) {
			return
		}
		var texts []deck.PlacedKey
		for _, key := range d.devices[0] {
			if key.Role == deck.RequestKey {
				texts = append(texts, key)
			}
		}
		var read strings.Builder
		for _, band := range bandsOf(texts) {
			_, rows := room(band[0].Dial)
			for row := range rows {
				for _, key := range band {
					if l := d.states[key.ID].face.lines[row]; l.ink != amber() {
						read.WriteString(l.text)
					}
				}
			}
		}
		if want := strings.NewReplacer("\n", string(lineBreak), "\t", " ").Replace(command); read.String() != want || strings.Contains(want, "é") {
			t.Fatalf("the keys read %q", read.String())
		}
	})
}

func TestAnyEventsAreSurvived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id, index := rapid.SampledFrom([]string{"", "a", "b", "c", "d"}), rapid.IntRange(-1, 3)
		placed := rapid.Custom(func(t *rapid.T) deck.PlacedKey {
			role := rapid.SampledFrom(append(deck.StopKey.Values(), "later")).Draw(t, "role")
			return deck.PlacedKey{ID: id.Draw(t, "id"), Role: role, Column: index.Draw(t, "column"), Row: index.Draw(t, "row"), Dial: rapid.Bool().Draw(t, "dial")}
		})
		d, requests := &desk{now: time.Unix(1, 0)}, []deck.Request{shell("1", "ls"), shell("2", "pwd"), shell("3", "id")}
		t.Repeat(map[string]func(*rapid.T){
			"place": func(t *rapid.T) { d.Place(rapid.SliceOfN(placed, 0, 6).Draw(t, "keys")) },
			"turn":  func(t *rapid.T) { d.Turn(id.Draw(t, "key"), rapid.Int().Draw(t, "ticks")) },
			"show": func(t *rapid.T) {
				view := viewOf(requests[:rapid.IntRange(0, 3).Draw(t, "open")]...)
				view.Gauges = Gauges(deck.Totals{}, make([]deck.Limit, 2))
				d.Show(view)
			},
			"press": func(t *rapid.T) {
				if meaning := d.press(id.Draw(t, "key")); meaning.Answer.Request != "" || meaning.Stop != "" {
					t.Fatalf("a key that was never drawn gives %+v", meaning)
				}
			},
		})
	})
}

func TestAnUnknownCostIsNotZero(t *testing.T) {
	for want, today := range map[string]deck.Totals{
		"$0.00":   {},
		"unknown": {Responses: 1, Unpriced: []string{"m"}},
		"$1.50+":  {Responses: 2, CostUSD: new(1.5), Unpriced: []string{"m"}},
		"$1.50":   {Responses: 1, CostUSD: new(1.5)},
	} {
		if got := Gauges(today, nil)[0].Figure; got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
