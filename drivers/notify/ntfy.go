package notify

import (
	"errors"
	"net/url"
	"path"
	"strings"

	"deckd/actors/alert"
	"deckd/actors/deck"
)

// splitTopic returns the server's root, which may have a path of its own, and the topic.
func splitTopic(address *url.URL) (*url.URL, string, error) {
	root := *address
	folder, topic := path.Split(strings.TrimSuffix(root.Path, "/"))
	root.Path, root.RawPath = folder, ""
	if name := "t" + topic; topic == "" || len(topic) > 64 || !deck.ValidID(name) || strings.ContainsAny(topic, ".:") {
		return nil, "", errors.New("the URL must end in a topic of up to 64 letters, digits, - and _, as in https://ntfy.sh/TOPIC")
	}
	return &root, topic, nil
}

// ntfy publishes as JSON, so that no text goes into a header.
func ntfy(address *url.URL, _ alert.Channel, letter alert.Letter) (message, error) {
	const usual, high = 3, 4
	root, topic, err := splitTopic(address)
	priority := usual
	if letter.Urgent() {
		priority = high
	}
	return message{to: root, body: encode(map[string]any{
		"topic": topic, "title": letter.Title, "message": letter.Body, "priority": priority, "click": letter.URL,
	})}, err
}
