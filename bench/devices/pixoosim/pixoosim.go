// Package pixoosim is a Divoom Pixoo 64 with the reported quirks of its firmware.
package pixoosim

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"io"
	"net/http"
	"sync"
	"time"
)

const side, lockUpAt, customChannel = 64, 300, 3

// State is what the panel holds.
type State struct {
	Picture                      *image.RGBA // nil while it shows its clock
	Channel, Brightness, Counter int
	Pictures, Resets, Calls      int
	// Faults lists what would have hung, garbled or been lost on a real one.
	Faults []string
	// RunAhead is added to the counter at each upload.
	RunAhead int
	Hung     bool
	Refusing bool // answers 200 with an error code
}

// Panel is an http.Handler. Its zero value has just been switched on.
type Panel struct {
	mu               sync.Mutex
	state            State
	busy             sync.Mutex
	keptAlive        int
	looping          bool
	shownAt, resetAt time.Time
}

// State returns a copy.
func (p *Panel) State() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// Change edits the state.
func (p *Panel) Change(edit func(*State)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(&p.state)
}

// Restart is a power cut.
func (p *Panel) Restart() {
	p.Change(func(s *State) { s.Picture, s.Channel, s.Brightness, s.Counter, s.Hung = nil, 0, 0, 0, false })
}

func (p *Panel) fault(format string, args ...any) {
	p.state.Faults = append(p.state.Faults, fmt.Sprintf(format, args...))
}

type command struct {
	Command                            string
	SelectIndex, Brightness            int
	PicNum, PicWidth, PicOffset, PicID int
	PicData                            []byte
}

func (p *Panel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	alone := p.busy.TryLock()
	body, err := io.ReadAll(r.Body)
	p.mu.Lock()
	var answer map[string]any
	if !alone {
		p.fault("two requests at once")
	}
	if err == nil {
		answer = p.answer(r, body)
	}
	p.mu.Unlock()
	if alone {
		p.busy.Unlock()
	}
	if answer == nil {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "text/html")
	_ = json.NewEncoder(w).Encode(answer) // The caller may have left.
}

// answer is nil from a panel that hangs.
func (p *Panel) answer(r *http.Request, body []byte) map[string]any {
	s := &p.state
	if s.Calls++; !r.Close {
		p.fault("keep-alive")
		p.keptAlive++
		s.Hung = s.Hung || p.keptAlive > 2
	}
	var c command
	switch {
	case s.Hung:
		return nil
	case r.Method != http.MethodPost || r.URL.Path != "/post" || r.ContentLength < 0 || json.Unmarshal(body, &c) != nil:
		p.fault("not a POST of JSON with a length")
		return map[string]any{"error_code": "Request data illegal json"}
	case s.Refusing:
		return map[string]any{"error_code": 1}
	}
	answer := map[string]any{"error_code": 0}
	switch c.Command {
	case "Channel/GetAllConf":
		answer["Brightness"] = s.Brightness
	case "Channel/SetIndex":
		s.Channel = c.SelectIndex
	case "Channel/SetBrightness":
		s.Brightness = c.Brightness
	case "Draw/GetHttpGifId":
		answer[[]string{"PicId", "PicID"}[s.Pictures%2]] = s.Counter
	case "Draw/ResetHttpGifId":
		s.Counter, p.resetAt = 0, time.Now()
		s.Resets++
	case "Draw/SendHttpGif":
		p.upload(c)
	default:
		p.fault("unknown command %q", c.Command)
		answer["error_code"] = 1
	}
	return answer
}

// upload is answered with success even when it is ignored.
func (p *Panel) upload(c command) {
	s := &p.state
	switch {
	case c.PicWidth != side || len(c.PicData) != side*side*3 || c.PicOffset >= c.PicNum || c.PicNum >= 60:
		p.fault("not one frame: width %d, %d bytes, %d of %d", c.PicWidth, len(c.PicData), c.PicOffset, c.PicNum)
	case c.PicOffset > 0: // Only a loop's first frame is kept.
	case c.PicID <= s.Counter:
		p.fault("stale id %d at %d", c.PicID, s.Counter)
	case c.PicID >= lockUpAt:
		p.fault("locked up")
		s.Hung = true
	case time.Since(p.resetAt) < 2*time.Second:
		p.fault("a picture right after a reset")
	case time.Since(p.shownAt) < time.Second:
		p.fault("two pictures in a second")
	case p.looping && c.PicNum == 1:
		p.fault("garbled: a still after a loop")
	case s.Channel != customChannel:
		p.fault("a picture on channel %d", s.Channel)
	default:
		s.Picture = image.NewRGBA(image.Rect(0, 0, side, side))
		for i := range side * side {
			s.Picture.SetRGBA(i%side, i/side, color.RGBA{c.PicData[3*i], c.PicData[3*i+1], c.PicData[3*i+2], 0xff})
		}
		s.Counter, p.shownAt, p.looping = c.PicID+s.RunAhead, time.Now(), c.PicNum > 1
		s.Pictures++
	}
}
