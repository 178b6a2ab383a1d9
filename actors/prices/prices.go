// Package prices says what a model's response costs, from a dated list that the user's config can override.
package prices

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

const (
	// rules is part of the fingerprint. Raise it when the same list would price a response differently.
	rules = 1
	// maxRemembered bounds the ids whose spelling is worked out only once.
	maxRemembered = 1024
	// maxCost is a million dollars. Only damaged counts reach it, and they must not overflow a sum.
	maxCost    = 1e15
	fromConfig = "config"
	// usOnlyFactor is Anthropic's surcharge on all tokens, as Claude Code 2.1.358 applies it.
	usOnlyFactor = 1.1
)

// Table is a deck.Pricer. It is safe for concurrent use.
type Table struct {
	models      map[string]*model
	seen        atomic.Pointer[map[string]*model] // by the id as written; nil for one without a price
	fingerprint func() string
}

type model struct {
	name string
	rows []row // by tier, start and size
}

type row struct {
	tier, from   string
	start, above int64
	rates
	source string
	owner  *model // for which the config gave it; nil for a listed price
}

// New makes the table. The overrides are those of a checked config.
func New(overrides []deck.Price) *Table {
	t := &Table{models: map[string]*model{}}
	t.seen.Store(&map[string]*model{})
	t.fingerprint = sync.OnceValue(t.digest)
	for _, sheet := range slices.Concat(anthropicSheets(), openAISheets(), googleSheets()) {
		for name := range strings.FieldsSeq(sheet.models) {
			if t.models[name] == nil {
				t.models[name] = &model{name: name}
			}
			t.models[name].rows = sheet.addTo(t.models[name].rows)
		}
	}
	// Shorter ids go first, so that a longer spelling starts from the user's price for the plain one.
	for _, price := range slices.SortedStableFunc(slices.Values(overrides), func(a, b deck.Price) int { return len(a.Model) - len(b.Model) }) {
		t.override(price)
	}
	for _, m := range t.models {
		slices.SortStableFunc(m.rows, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.start, b.start), cmp.Compare(a.above, b.above))
		})
	}
	return t
}

// override replaces the listed prices of one tier from the price's day on.
func (t *Table) override(price deck.Price) {
	m := t.models[price.Model]
	if m == nil {
		m = &model{name: price.Model}
		if plain := t.resolve(price.Model); plain != nil {
			m.rows = slices.Clone(plain.rows)
		}
		t.models[m.name] = m
	}
	missing := unknown
	if price.Input == 0 && price.Output == 0 {
		missing = 0
	}
	rate := func(given *float64) float64 { return *cmp.Or(given, &missing) }
	own := row{
		tier: m.tier(price.Tier), from: price.From, start: dayStart(price.From), above: price.Above, source: fromConfig, owner: m,
		rates: rates{price.Input, price.Output, rate(price.CacheWrite), rate(price.CacheWriteHour), rate(price.CacheRead), rate(price.WebSearch)},
	}
	m.rows = append(slices.DeleteFunc(m.rows, func(r row) bool { return r.owner != m && r.tier == own.tier && r.start >= own.start }), own)
}

func dayStart(day string) int64 {
	if day == "" {
		return math.MinInt64
	}
	start, _ := time.Parse(time.DateOnly, day) // The config and the list's test have checked it.
	return start.Unix()
}

// tier gives OpenAI's one tier with two names the newer one. Anthropic's priority is a contract, and not its fast mode.
func (m *model) tier(name string) string {
	if name == priority && !strings.Contains(m.name, "claude") {
		return fast
	}
	return name
}

func (t *Table) resolve(id string) *model {
	for _, spelling := range spellings(id) {
		if m := t.models[spelling]; m != nil {
			return m
		}
	}
	return nil
}

func (t *Table) find(id string) *model {
	seen := t.seen.Load()
	m, known := (*seen)[id]
	if known {
		return m
	}
	if m = t.resolve(id); len(*seen) < maxRemembered && len(id) <= 2*deck.NameLimit {
		more := maps.Clone(*seen)
		more[strings.Clone(id)] = m // The id may lie in a reader's buffer.
		t.seen.CompareAndSwap(seen, &more)
	}
	return m
}

func (m *model) row(tier string, at, prompt int64) (found *row) {
	for i := range m.rows {
		if r := &m.rows[i]; r.tier == tier && r.start <= at && (r.above == 0 || prompt > r.above) {
			found = r
		} else if r.tier > tier {
			break
		}
	}
	return found
}

// Price implements deck.Pricer.
func (t *Table) Price(response *deck.Response) (deck.Money, bool) {
	m := t.find(response.Model)
	if m == nil {
		return 0, false
	}
	at, prompt := response.At.Unix(), response.Input+response.CacheWrite+response.CacheRead
	r := m.row(standard, at, prompt)
	if response.Tier != standard {
		base := r
		// A listed tier says nothing of prompts that are too long for it.
		if r = m.row(m.tier(response.Tier), at, prompt); r != nil && r.owner == nil && base != nil && base.above > r.above {
			r = nil
		}
	}
	if r == nil {
		return 0, false
	}
	hour := min(response.CacheWriteHour, response.CacheWrite)
	perToken := 1e3
	if response.USOnly {
		perToken *= usOnlyFactor
	}
	cost := perToken*(charge(response.Input, r.input)+charge(response.Output, r.output)+charge(response.CacheRead, r.read)+
		charge(response.CacheWrite-hour, r.write)+charge(hour, r.writeHour)) + 1e6*charge(response.WebSearches, r.search)
	if math.IsNaN(cost) || cost > maxCost {
		return 0, false
	}
	return deck.Money(math.Round(cost)), true
}

func charge(count int64, rate float64) float64 {
	if count <= 0 {
		return 0
	}
	return float64(count) * rate
}

// Fingerprint implements deck.Pricer.
func (t *Table) Fingerprint() string { return t.fingerprint() }

func (t *Table) digest() string {
	text := []byte{rules}
	for _, name := range slices.Sorted(maps.Keys(t.models)) {
		for _, r := range t.models[name].rows {
			text = append(text, name+"\x00"+r.tier+"\x00"+r.from+"\x00"...)
			for _, number := range [...]float64{float64(r.above), r.input, r.output, r.write, r.writeHour, r.read, r.search} {
				if math.IsNaN(number) {
					number = -1 // Its bits differ between processors.
				}
				text = binary.LittleEndian.AppendUint64(text, math.Float64bits(number))
			}
		}
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:12])
}

// List returns the prices of the model with this id, or with an empty one those of all models.
func (t *Table) List(id string) []deck.Price {
	names := slices.Sorted(maps.Keys(t.models))
	if m := t.resolve(id); m != nil {
		names = []string{m.name}
	} else if id != "" {
		names = nil
	}
	known := func(rate float64) *float64 {
		if math.IsNaN(rate) {
			return nil
		}
		return &rate
	}
	list := []deck.Price{}
	for _, name := range names {
		for _, r := range t.models[name].rows {
			price := deck.Price{
				Model: name, Tier: r.tier, From: r.from, Above: r.above, Input: r.input, Output: r.output, Source: r.source,
				CacheWrite: known(r.write), CacheWriteHour: known(r.writeHour), CacheRead: known(r.read), WebSearch: known(r.search),
			}
			if r.owner == nil {
				price.Checked = checked
			}
			list = append(list, price)
		}
	}
	return list
}
