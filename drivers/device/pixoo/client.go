package pixoo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	model      = "Pixoo 64"
	callTime   = 2 * time.Second
	uploadTime = 3 * time.Second
	maxReply   = 16 << 10
)

type fields map[string]any

type reply struct {
	Code       *json.RawMessage `json:"error_code"` // a number, or a text
	PicID      *int             // also spelt PicId
	Brightness *int
}

type client struct {
	address string
	turn    *sync.Mutex
	// A bare transport knows no proxy and follows no redirect.
	transport *http.Transport
}

func (d *Driver) client(address string) client {
	turn, _ := d.turns.LoadOrStore(address, new(sync.Mutex))
	// A connection that is kept alive hangs the panel.
	return client{address, turn.(*sync.Mutex), &http.Transport{DialContext: d.Dial, DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxReply}}
}

func (c client) stranger() error { return fmt.Errorf("%s does not answer like a Pixoo", c.address) }

func (c client) probe(ctx context.Context) error {
	answer, err := c.call(ctx, callTime, fields{"Command": "Channel/GetAllConf"})
	if err == nil && answer.Brightness == nil {
		return c.stranger()
	}
	return err
}

func (c client) call(ctx context.Context, patience time.Duration, command fields) (answer reply, err error) {
	c.turn.Lock()
	defer c.turn.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := c.post(ctx, command)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return answer, fmt.Errorf("%s did not answer in %v", c.address, patience)
	case err != nil:
		return answer, err
	case json.Unmarshal(body, &answer) != nil || answer.Code == nil:
		return answer, c.stranger()
	case string(*answer.Code) != "0":
		return answer, fmt.Errorf("it refused %s with error %s", command["Command"], *answer.Code)
	}
	return answer, nil
}

func (c client) post(ctx context.Context, command fields) ([]byte, error) {
	body, err := json.Marshal(command)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.address+"/post", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%w (HTTP %d)", c.stranger(), response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxReply))
}
