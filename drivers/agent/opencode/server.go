package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/child"
	"deckd/drivers/agent/launch"
)

// maxMessageBytes bounds a reply or an event of the server. One may hold the images of a prompt.
const maxMessageBytes = 128 << 20

// linkPatience is how long a loaded plugin has to connect.
const linkPatience = 20 * time.Second

// server is an `opencode serve` for one folder, on loopback behind a random password.
type server struct {
	*child.Child
	order             deck.Launch
	address, password string
	// pid is that of the agent proper, which a launcher may have started.
	pid int
}

// brief is what plugin/src/chat.ts is told.
type brief struct {
	Instructions string      `json:"instructions,omitempty"`
	Folders      []string    `json:"folders,omitempty"`
	Access       deck.Access `json:"access,omitempty"`
	// Tools names the MCP server whose tools need no permission.
	Tools string `json:"tools,omitempty"`
}

// direct uses no proxy, and no connection twice: the server closes idle ones, which would fail a POST.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}

var errPortTaken = errors.New("another program took its port")

// serve returns a server that has loaded its folder, and whose plugin is connected.
func (c *chatter) serve(ctx context.Context, order deck.Launch, told brief) (s *server, err error) {
	if pure := strings.ToLower(deck.Getenv(order.Env, "OPENCODE_PURE")); pure == "1" || pure == "true" {
		return nil, deck.Errorf(deck.Conflict, "a chat with opencode needs deckd's plugin; unset OPENCODE_PURE")
	}
	if err := launch.CheckHome(order, c.launcher.data, "XDG_DATA_HOME", ".local/share"); err != nil {
		return nil, err
	}
	config, err := c.launcher.addPlugins(deck.Getenv(order.Env, configVariable), map[string][]byte{"opencode-chat.ts": []byte(chatSource)})
	if err != nil {
		return nil, err
	}
	if s, err = listen(ctx, order, config); errors.Is(err, errPortTaken) {
		s, err = listen(ctx, order, config)
	}
	if err != nil {
		return nil, err
	}
	linked, forget := c.links.expect(s.Seat.PID)
	defer forget()
	go s.tell(told) //nolint:errcheck // The plugin reads only once it loads, and the load fails if the process has gone.
	if err = s.call(ctx, http.MethodGet, "/path", nil, nil); err == nil {
		select {
		case s.pid = <-linked:
			return s, nil
		case <-s.Exited():
			err = s.Wait()
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(linkPatience):
			err = errors.New("deckd's plugin did not connect; opencode's log says why")
		}
	}
	s.Close()
	return nil, err
}

func listen(ctx context.Context, order deck.Launch, config string) (*server, error) {
	// Left to itself, the server would take 4096 from the user's own.
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{order: order, address: free.Addr().String(), password: rand.Text()}
	_ = free.Close()
	host, port, _ := net.SplitHostPort(s.address)
	// The plugin's own calls to the server must pass a proxy by too.
	unproxied := strings.TrimPrefix(cmp.Or(deck.Getenv(order.Env, "no_proxy"), deck.Getenv(order.Env, "NO_PROXY"))+","+host, ",")
	order.Env = append(slices.Clip(order.Env), configVariable+"="+config, "DECKD_OPENCODE_CHAT=1",
		"OPENCODE_SERVER_USERNAME="+Name, "OPENCODE_SERVER_PASSWORD="+s.password)
	if unproxied != "*,"+host {
		order.Env = append(order.Env, "no_proxy="+unproxied, "NO_PROXY="+unproxied)
	}
	if s.Child, err = child.Start(order, Name, "serve", "--hostname="+host, "--port="+port, "--mdns=false"); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, s.Close)()
	for lines := bufio.NewScanner(s.Out); lines.Scan(); {
		if strings.Contains(lines.Text(), "listening on http://"+s.address) {
			go io.Copy(io.Discard, s.Out) //nolint:errcheck // Plugins may print.
			return s, nil
		}
	}
	s.Close()
	if free, err = net.Listen("tcp", s.address); err != nil {
		return nil, errPortTaken
	}
	_ = free.Close()
	return nil, s.Wait()
}

func (s *server) tell(told brief) error { return json.NewEncoder(s.In).Encode(told) }

// retell reloads the folder with another brief, at a fifth of the cost of a start.
func (s *server) retell(ctx context.Context, told brief) error {
	defer context.AfterFunc(ctx, s.Close)()
	if err := s.tell(told); err != nil {
		return err
	}
	return s.call(ctx, http.MethodPost, "/global/dispose", nil, nil)
}

// request returns the body of a response that has succeeded.
func (s *server) request(ctx context.Context, method, route string, body any) (io.ReadCloser, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+route, &content)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(Name, s.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	var refusal fault
	_ = json.NewDecoder(io.LimitReader(response.Body, deck.EntryLimit)).Decode(&refusal) // The status says enough.
	code := deck.Conflict
	if response.StatusCode == http.StatusNotFound {
		code = deck.NotFound
	}
	return nil, deck.Errorf(code, "opencode refused: %s", cmp.Or(refusal.cause(), response.Status))
}

func (s *server) call(ctx context.Context, method, route string, body, into any) error {
	reply, err := s.request(ctx, method, route, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	if into == nil {
		return nil
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, reply, maxMessageBytes)).Decode(into); err != nil {
		return fmt.Errorf("read %s: %w", route, err)
	}
	return nil
}
