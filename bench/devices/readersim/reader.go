// Package readersim stands in for an e-ink reader, for the weather service behind it, and for adb.
package readersim

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"net/http"
	"strconv"
)

// Reader keeps only its ETags and its screen while it sleeps.
type Reader struct {
	URL, Token string
	Screen     *image.Gray
	tags       map[string]string
}

// Reply is what one pull gave.
type Reply struct {
	Status, Sleep int
	Header        http.Header
	Body          []byte
}

// Pull asks for a path, unless it has not changed.
func (r *Reader) Pull(ctx context.Context, path string) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL+"/v1/reader/"+path, nil)
	if err != nil {
		return Reply{}, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+r.Token)
	if r.tags == nil {
		r.tags = map[string]string{}
	}
	if tag := r.tags[path]; tag != "" {
		request.Header.Set("If-None-Match", tag)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header}
	reply.Sleep, _ = strconv.Atoi(response.Header.Get("Deckd-Next-Pull"))
	if reply.Body, err = io.ReadAll(response.Body); reply.Status == http.StatusOK {
		r.tags[path] = response.Header.Get("ETag")
	}
	return reply, err
}

// Wake pulls the raw picture, and shifts its bits onto the screen.
func (r *Reader) Wake(ctx context.Context) (Reply, error) {
	reply, err := r.Pull(ctx, "picture")
	if err != nil || reply.Status != http.StatusOK {
		return reply, err
	}
	width, _ := strconv.Atoi(reply.Header.Get("Deckd-Width"))
	height, _ := strconv.Atoi(reply.Header.Get("Deckd-Height"))
	padded := (width + 7) &^ 7
	if len(reply.Body) == 0 || len(reply.Body)*8 != padded*height {
		return reply, fmt.Errorf("%d bytes are no picture of %dx%d", len(reply.Body), width, height)
	}
	r.Screen = image.NewGray(image.Rect(0, 0, width, height))
	for bit := range len(reply.Body) * 8 {
		r.Screen.SetGray(bit%padded, bit/padded, color.Gray{Y: 0xff * (reply.Body[bit/8] << (bit % 8) >> 7)})
	}
	return reply, nil
}
