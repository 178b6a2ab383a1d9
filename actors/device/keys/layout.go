package keys

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// Meaning is what a press does. At most one of its fields is set.
type Meaning struct {
	Answer scene.Press
	Stop   string // a session
	Visit  string // a session to focus and mark as seen
	choose string // a session
	next   bool   // request
	gauge  bool   // shows the next figure
}

type look struct {
	face    Face
	meaning Meaning
}

// View is what the keys are drawn from.
type View struct {
	Scene    *scene.Scene
	Gauges   []Gauge
	Admitted bool
}

// layout is one pass over the keys.
type layout struct {
	View
	ask   *scene.Ask  // the one on show
	tile  *scene.Tile // the one that the stop key is for
	looks map[string]look
}

func amber() color.RGBA { return paint.Of(scene.Needy) }

func (l *layout) put(key deck.PlacedKey, face Face, meaning Meaning) {
	if face.dial = key.Dial; !l.Admitted && (meaning.Answer.Request != "" || meaning.Stop != "") {
		face = dimmed(face.lines[0].text, "needs devices admit") // The press goes on, to be refused with the reason.
	}
	l.looks[key.ID] = look{face, meaning}
}

// lay fills one device. What another device shows does not count as seen.
func (l *layout) lay(keys []deck.PlacedKey, chosen string, turns map[string]int) {
	placed := map[deck.KeyRole][]deck.PlacedKey{}
	for _, key := range keys {
		placed[key.Role] = append(placed[key.Role], key)
		l.put(key, Face{}, Meaning{})
	}
	l.sessions(placed[deck.SessionKey], chosen)
	l.request(placed)
	for _, key := range placed[deck.StopKey] {
		if l.tile == nil || !stoppable(*l.tile) {
			l.put(key, dimmed("Stop", ""), Meaning{})
			continue
		}
		l.put(key, button(blue, "Stop", cut(nameOf(l.tile), 0, 2*keyColumns)), Meaning{Stop: l.tile.ID})
	}
	for i, key := range placed[deck.UsageKey] {
		if n := len(l.Gauges); n > 0 {
			l.put(key, l.Gauges[((i+turns[key.ID])%n+n)%n].face(key.Dial), Meaning{gauge: true})
		}
	}
}

func nameOf(tile *scene.Tile) string { return paint.Legible(tile.Name, tile.Project, tile.Agent) }

func stoppable(tile scene.Tile) bool {
	return slices.Contains(tile.Can, deck.CanStop) && (tile.State == deck.Working || tile.State == deck.Waiting)
}

func (l *layout) sessions(keys []deck.PlacedKey, chosen string) {
	for i, tile := range l.Scene.Foremost(len(keys)) {
		face := Face{figure: figure{tile.ID, tile.Project, tile.Hat, tile.State, tile.Activity}, chosen: tile == l.tile}
		face.lines[0], face.lines[1] = line{cut(nameOf(tile), 0, keyColumns), paint.White}, line{tile.Mood.Word(), paint.Of(tile.Mood)}
		if tile.Mood == scene.Needy {
			face.ground, face.lines[0].ink, face.lines[1].ink = amber(), paint.Black, paint.Black
		}
		meaning := Meaning{choose: tile.ID}
		if tile.ID == chosen && (tile.Ask == nil || l.ask.Session == tile.ID) {
			meaning = Meaning{Visit: tile.ID}
		}
		l.put(keys[i], face, meaning)
	}
}

func (l *layout) request(placed map[deck.KeyRole][]deck.PlacedKey) {
	all := func(role deck.KeyRole, face Face, meaning Meaning) {
		for _, key := range placed[role] {
			l.put(key, face, meaning)
		}
	}
	all(deck.ApproveKey, dimmed("Approve", ""), Meaning{})
	all(deck.DenyKey, dimmed("Deny", ""), Meaning{})
	if l.ask == nil {
		l.flow(placed[deck.RequestKey], passage{text: "Nothing needs you", ink: paint.Grey})
		return
	}
	whole := l.flow(placed[deck.RequestKey], l.heading(), passage{text: l.ask.Text, ink: paint.White})
	options := slices.DeleteFunc(slices.Clone(l.ask.Choices(true)), func(c scene.Choice) bool { return len(c.Answer.Answers) == 0 })
	whole = whole && len(options) <= len(placed[deck.OptionKey])
	for _, option := range options {
		_, fits := worded(green, paint.White, "", option.Label)
		whole = whole && fits
	}
	switch {
	case l.ask.Danger:
		all(deck.ApproveKey, dimmed("Danger:", "answer in the page"), Meaning{})
	case l.ask.Elsewhere != "":
		all(deck.ApproveKey, dimmed("Not here:", "answer in the page"), Meaning{})
	case !whole:
		all(deck.ApproveKey, dimmed("No room:", "answer in the page"), Meaning{})
	case len(options) > 0:
		all(deck.ApproveKey, dimmed("Pick an", "option"), Meaning{})
	}
	free := placed[deck.OptionKey]
	for i, choice := range l.ask.Choices(whole) {
		meaning := Meaning{Answer: l.ask.Press(choice.Key, whole)}
		switch {
		case !choice.Approves():
			all(deck.DenyKey, button(red, "Deny", ""), meaning)
		case len(choice.Answer.Answers) == 0:
			all(deck.ApproveKey, button(green, "Approve", ""), meaning)
		default:
			l.put(free[0], button(green, strconv.Itoa(i+1), choice.Label), meaning)
			free = free[1:]
		}
	}
}

func (l *layout) heading() passage {
	heading := passage{text: l.ask.Title, ink: amber()}
	if asks := l.Scene.Asks; len(asks) > 1 {
		heading.aside = fmt.Sprintf(" %d/%d", slices.Index(asks, l.ask)+1, len(asks))
	}
	if tile := l.Scene.Tile(l.ask.Session); tile != nil {
		heading.aside += " - " + nameOf(tile)
	}
	if l.ask.Danger {
		heading.ink = paint.Of(scene.Failed)
	}
	return heading
}
