// Package client calls deckd's API from Go, over the Unix socket or over TCP with a token.
//
//	c := client.Local(socket)
//	sessions, err := client.Call(ctx, c, ops.ListSessions, ops.SessionFilter{})
//
// A refusal is a *deck.Error.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// ErrUnreachable marks a call that found no deckd to connect to.
var ErrUnreachable = errors.New("deckd is not running")

// Client reaches one deckd. It is safe for concurrent use.
type Client struct {
	base  string
	token string
	agent bool
	http  *http.Client
}

// Local reaches deckd as its owner.
func Local(socket string) *Client {
	return newClient("http://deckd", "", func(string) (string, string) { return "unix", socket })
}

// Agent reaches deckd with no more than an agent's rights, even from outside a session.
func Agent(socket string) *Client {
	c := Local(socket)
	c.agent = true
	return c
}

// Remote reaches deckd at a URL such as http://127.0.0.1:7420.
func Remote(baseURL, token string) *Client {
	return newClient(strings.TrimSuffix(baseURL, "/"), token, func(address string) (string, string) { return "tcp", address })
}

func newClient(base, token string, route func(address string) (network, target string)) *Client {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) {
		network, target := route(address)
		conn, err := new(net.Dialer).DialContext(ctx, network, target)
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", ErrUnreachable, err)
		}
		return conn, nil
	}
	return &Client{base: base, token: token, http: dialling(dial)}
}

// Over reaches deckd through connections that say by themselves who is calling.
func Over(dial func(context.Context) (net.Conn, error)) *Client {
	return &Client{base: "http://deckd", http: dialling(func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) })}
}

func dialling(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: dial, MaxIdleConnsPerHost: 16}}
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

type idempotencyKey struct{}

// WithKey makes the calls under ctx repeats of one command. Without it each call is a new one.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

type machineKey struct{}

// OnMachine has a hub pass the calls under ctx to one of its workers. A call that names a session or a request finds its own.
func OnMachine(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, machineKey{}, name)
}

// Call performs an operation.
func Call[In, Out any](ctx context.Context, c *Client, op ops.Op[In, Out], in In) (Out, error) {
	var out Out
	err := c.Perform(ctx, op.Spec, in, &out)
	return out, err
}

// Perform is Call for an operation that is chosen at run time. in has its input's type, and out points to its output's.
func (c *Client) Perform(ctx context.Context, op *ops.Spec, in, out any) error {
	reply, err := c.perform(ctx, op, in)
	if err != nil {
		return err
	}
	defer reply.Close()
	body, err := io.ReadAll(reply)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, out)
}

// Download performs an operation that gives a file. The caller closes it; one that breaks off fails to be read.
func Download[In any](ctx context.Context, c *Client, op ops.Op[In, ops.Download], in In) (io.ReadCloser, error) {
	return c.perform(ctx, op.Spec, in)
}

func (c *Client) perform(ctx context.Context, op *ops.Spec, in any) (io.ReadCloser, error) {
	target, body, err := encode(op, in)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, op.Method, c.base+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if machine, _ := ctx.Value(machineKey{}).(string); machine != "" {
		query := request.URL.Query()
		query.Set(ops.MachineParam, machine)
		request.URL.RawQuery = query.Encode()
	}
	request.Header = c.header()
	if op.Audited {
		key, ok := ctx.Value(idempotencyKey{}).(string)
		if !ok {
			key = rand.Text()
		}
		request.Header.Set(ops.IdempotencyHeader, key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response.Body, nil
}

func (c *Client) header() http.Header {
	header := http.Header{"Content-Type": {"application/json"}}
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	if c.agent {
		header.Set(ops.AgentHeader, "true")
	}
	return header
}

func encode(op *ops.Spec, in any) (target string, body []byte, err error) {
	target = op.Path
	query := url.Values{}
	for _, param := range op.Params {
		value := reflect.ValueOf(in).FieldByIndex(param.Field.Index)
		switch {
		case param.Place == ops.InBody:
			body = value.Bytes()
		case param.Place == ops.InPath && value.IsZero():
			return "", nil, deck.Errorf(deck.Invalid, "the %s is empty", param.Name)
		case param.Place == ops.InPath:
			target = strings.Replace(target, "{"+param.Name+"}", url.PathEscape(value.String()), 1)
		case !value.IsZero():
			query.Set(param.Name, fmt.Sprint(value))
		}
	}
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	if op.HasBody {
		body, err = json.Marshal(in)
	}
	return target, body, err
}

func refusal(response *http.Response) error {
	var refused deck.Error
	if err := json.NewDecoder(response.Body).Decode(&refused); err != nil || refused.Code == "" {
		return deck.Errorf(deck.Internal, "unexpected response: %s", response.Status)
	}
	return &refused
}

// withoutURL drops the made-up address of the Unix socket from an error.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
