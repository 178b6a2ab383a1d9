package judge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"sync/atomic"
	"syscall"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
)

// maxTokens leaves room for reasoning. Without it MLX stops at 512, and llama.cpp never.
const maxTokens = 8192

type endpoint struct {
	Options
	client *http.Client
}

func openEndpoint(options Options) (grade.Model, error) {
	address, err := url.Parse(options.URL)
	if err != nil {
		return nil, deck.Errorf(deck.Invalid, "the judge's URL is not valid")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 64 << 10}
	if options.Loopback || options.Key != "" && address.Scheme != "https" {
		refused := errOffMachine
		if !options.Loopback {
			refused = deck.Errorf(deck.Invalid, "the judge's key would cross the network unencrypted; use https://")
		}
		if !deck.IsLoopback(address.Hostname()) {
			return nil, refused
		}
		dialer := &net.Dialer{Control: func(_, target string, _ syscall.RawConn) error {
			if to, _ := netip.ParseAddrPort(target); !to.Addr().IsLoopback() {
				return refused
			}
			return nil
		}}
		transport.Proxy, transport.DialContext = nil, dialer.DialContext
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return endpoint{options, &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

type object = map[string]any

func (e endpoint) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	request := object{
		"model": e.Model, "stream": false, "temperature": 0, "max_tokens": maxTokens, "response_format": object{"type": "json_object"},
		"messages": []object{{"role": "system", "content": prompt.System}, {"role": "user", "content": prompt.Text}},
	}
	if e.Effort != "" {
		request["reasoning_effort"] = e.Effort
	}
	status, body, err := e.post(ctx, request)
	if err == nil && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) {
		// LM Studio refuses this JSON mode, OpenAI's reasoning models a temperature and max_tokens, and some templates a system message.
		delete(request, "response_format")
		delete(request, "temperature")
		if bytes.Contains(body, []byte("max_tokens")) || bytes.Contains(body, []byte("max_completion_tokens")) {
			delete(request, "max_tokens")
		}
		request["messages"] = []object{{"role": "user", "content": prompt.System + "\n\n" + prompt.Text}}
		status, body, err = e.post(ctx, request)
	}
	switch {
	case err != nil:
		return grade.Reply{}, err
	case status/100 == 3:
		return grade.Reply{}, grade.Down("its endpoint redirects, which deckd does not follow; set judge.url to where it leads")
	case status != http.StatusOK:
		return grade.Reply{}, e.refusal(status, fmt.Sprintf("its endpoint answered %d", status), complaint(body))
	}
	return e.read(body)
}

func (e endpoint) post(ctx context.Context, payload object) (status int, body []byte, err error) {
	encoded, _ := json.Marshal(payload) // Plain values cannot fail.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL+"/chat/completions", bytes.NewReader(encoded))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := e.client.Do(request)
	if err != nil && !connected.Load() {
		return 0, nil, grade.Down("cannot reach %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, grade.MaxReply+1))
	}
	switch {
	case err != nil:
		return 0, nil, fmt.Errorf("the judge's endpoint broke off: %w", err)
	case len(body) > grade.MaxReply:
		return 0, nil, errTooLarge
	}
	return response.StatusCode, body, nil
}

// complaint finds the words of an error, which is an object, or with MLX a string.
func complaint(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat) // The body itself will do.
	return cmp.Or(nested.Error.Message, flat.Error, string(body))
}

// read leaves out the message's reasoning and reasoning_content, which may hold drafts.
func (e endpoint) read(body []byte) (reply grade.Reply, err error) {
	var completion struct {
		Choices []struct {
			Finish  string `json:"finish_reason"`
			Message struct {
				Content string
				Calls   []json.RawMessage `json:"tool_calls"`
			}
		}
		Usage struct {
			Prompt     int64 `json:"prompt_tokens"`
			Completion int64 `json:"completion_tokens"`
			Details    struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) != 1 {
		return reply, e.refusal(ofOnePrompt, grade.ErrNoVerdict.Error()+": it is not one chat completion", complaint(body))
	}
	if used := completion.Usage; used.Prompt > 0 {
		reply.Usage = &deck.Response{Model: e.Model, Tokens: deck.Tokens{Input: used.Prompt - used.Details.Cached, CacheRead: used.Details.Cached, Output: used.Completion}}
	}
	choice := completion.Choices[0]
	switch reply.Text = choice.Message.Content; {
	case len(choice.Message.Calls) > 0:
		err = errToolCall
	case choice.Finish == "length":
		err = errTruncated
	}
	return reply, err
}
