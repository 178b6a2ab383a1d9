package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"
	"time"

	"deckd/actors/alert"
)

// webhook posts the alert, signed by the Standard Webhooks scheme. Slack and Mattermost read its text, and Discord its content.
func webhook(address *url.URL, channel alert.Channel, letter alert.Letter) (message, error) {
	// A zero-width space takes the power from a mention and from a link that hides its target.
	chat := strings.NewReplacer("@", "@\u200b", "](", "]\u200b(").Replace(letter.Title + "\n" + letter.Body)
	body := encode(struct {
		alert.Letter
		Text    string `json:"text"`
		Content string `json:"content"`
	}{letter, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(chat) + "\n" + letter.URL, chat + "\n" + letter.URL})

	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(channel.Secret, alert.SecretPrefix))
	now := strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, key)
	signature.Write([]byte(letter.ID + "." + now + "."))
	signature.Write(body)
	return message{address, map[string]string{
		"Webhook-Id": letter.ID, "Webhook-Timestamp": now, "Webhook-Signature": "v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil)),
	}, body}, err
}
