package claude

import (
	"cmp"
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// syntheticModel marks the replies that Claude Code writes itself, such as API errors.
const syntheticModel = "<synthetic>"

// surelyUnique is the length from which a message's id is random.
const surelyUnique = 24

type billedRecord struct {
	head
	billedRequest
	Message billedMessage `json:"message"`
}

type billedRequest struct {
	RequestID string  `json:"requestId"`
	CostUSD   float64 `json:"costUSD"` // Only early versions priced their records.
}

type billedMessage struct {
	ID    string      `json:"id"`
	Model string      `json:"model"`
	Usage billedUsage `json:"usage"`
}

type billedTokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Written    struct {
		Minutes int64 `json:"ephemeral_5m_input_tokens"`
		Hour    int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

type billedUsage struct {
	billedTokens
	Speed       string `json:"speed"`
	Geography   string `json:"inference_geo"`
	ServiceTier string `json:"service_tier"`
	ServerTools struct {
		WebSearches int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`
	Iterations []struct {
		billedTokens
		Type  string `json:"type"`
		Model string `json:"model"`
	} `json:"iterations"`
}

// clock carries the last time along, for a record that has none.
type clock struct {
	At time.Time `json:"at,omitzero"`
}

func (c *clock) read(text string, scan *deck.Scan) time.Time {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		c.At = at.UTC()
	} else if c.At.IsZero() {
		c.At = scan.Created.UTC()
	}
	return c.At
}

func (f *archived) count(now *clock, line []byte) error {
	if !jsonl.Holds(line, `put_tokens"`) {
		return nil
	}
	r := &f.billed
	*r = billedRecord{}
	if err := jsonl.Decode(line, r); err != nil || r.Type != "assistant" || r.Message.Model == syntheticModel {
		return err
	}
	usage := &r.Message.Usage
	response := usage.response(r.identity(), r.Message.Model)
	response.Session, response.At = f.place(&r.head), now.read(r.At, f.Scan)
	response.WebSearches, response.OwnCost = usage.ServerTools.WebSearches, deck.Dollars(r.CostUSD)
	response.USOnly = usage.Geography == "us"
	if usage.Speed == "fast" {
		response.Tier = usage.Speed
	} else if usage.ServiceTier != "standard" {
		response.Tier = usage.ServiceTier
	}
	f.Count(response)
	// The API bills these steps, but leaves them out of the response's own figures.
	for i, step := range usage.Iterations {
		if step.Type == "advisor_message" || step.Type == "compaction" {
			extra := step.response(response.ID+"/"+strconv.Itoa(i), cmp.Or(step.Model, response.Model))
			extra.Session, extra.At, extra.USOnly = response.Session, response.At, response.USOnly
			f.Count(extra)
		}
	}
	return nil
}

func (t *billedTokens) response(id, model string) deck.Response {
	return deck.Response{ID: id, Model: model, CacheWriteHour: t.Written.Hour, Tokens: deck.Tokens{
		Input: t.Input, Output: t.Output, CacheWrite: cmp.Or(t.CacheWrite, t.Written.Minutes+t.Written.Hour), CacheRead: t.CacheRead,
	}}
}

// identity is the message's id, which a copy keeps even where it loses the request's. Gateways and local servers
// make up short ids that repeat, so those are told apart by the request, or failing that by the size of the prompt.
func (r *billedRecord) identity() string {
	id, usage := r.Message.ID, &r.Message.Usage
	switch {
	case len(id) >= surelyUnique:
		return id
	case r.RequestID != "":
		return id + " " + r.RequestID
	case id == "":
		return r.UUID + " " + r.At
	}
	return id + " " + strconv.FormatInt(usage.Input+usage.CacheWrite+usage.CacheRead, 10)
}
