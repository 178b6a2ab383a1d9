package notify

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/alert"
	"deckd/actors/deck"
)

const (
	// recordSize is also the largest body that every push service takes.
	recordSize = 4096
	// maxPlaintext leaves room for the header, the delimiter and the tag.
	maxPlaintext = recordSize - 86 - 1 - 16
	// tokenLife is half of what RFC 8292 allows, in case a clock is off.
	tokenLife = 12 * time.Hour
)

var base64URL = base64.RawURLEncoding

// receiver is the browser's side of a subscription.
type receiver struct {
	public *ecdh.PublicKey
	auth   []byte
}

func parseKeys(keys deck.PushKeys) (r receiver, err error) {
	point, err := base64URL.DecodeString(strings.TrimRight(keys.P256DH, "="))
	if err == nil {
		r.public, err = ecdh.P256().NewPublicKey(point)
	}
	if err != nil {
		return r, errors.New("keys.p256dh must be an uncompressed P-256 point in base64url")
	}
	if r.auth, err = base64URL.DecodeString(strings.TrimRight(keys.Auth, "=")); err != nil || len(r.auth) != 16 {
		return r, errors.New("keys.auth must be 16 bytes in base64url")
	}
	return r, nil
}

func (s Sender) checkPush(endpoint *url.URL, keys deck.PushKeys) error {
	if _, err := parseKeys(keys); err != nil {
		return err
	}
	return s.checkEndpoint(endpoint)
}

// push makes a message of RFC 8030.
func (s Sender) push(endpoint *url.URL, channel alert.Channel, letter alert.Letter) (message, error) {
	to, _ := parseKeys(channel.Keys) // Send has checked them.
	own, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return message{}, err
	}
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // It never fails.
	body, err := encrypt(encode(letter.Alert), to, own, salt)
	if err != nil {
		return message{}, err
	}
	authorization, err := vapid(letter.PushKey, endpoint, s.Contact)
	urgency := "normal"
	if letter.Urgent() || letter.Kind == deck.AlertTest {
		urgency = "high"
	}
	return message{endpoint, map[string]string{
		"Authorization": authorization, "Content-Type": "application/octet-stream", "Content-Encoding": "aes128gcm",
		"TTL": strconv.Itoa(int(alert.Lifetime / time.Second)), "Urgency": urgency,
		// The service reads this, so it is a digest that only deckd and the device could tie to a session.
		"Topic": deck.Digest(channel.Keys.Auth, letter.Tag),
	}, body}, err
}

// encode gives JSON in which < > and & take one byte each.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The values are plain data.
	return bytes.TrimSpace(out.Bytes())
}

// encrypt makes the one aes128gcm record of RFC 8291.
func encrypt(plaintext []byte, to receiver, own *ecdh.PrivateKey, salt []byte) ([]byte, error) {
	if len(plaintext) > maxPlaintext {
		return nil, errors.New("the alert is too long for a push")
	}
	shared, err := own.ECDH(to.public)
	if err != nil {
		return nil, err
	}
	ownPublic := own.PublicKey().Bytes()
	material, materialErr := hkdf.Key(sha256.New, shared, to.auth, "WebPush: info\x00"+string(to.public.Bytes())+string(ownPublic), 32)
	key, keyErr := hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, nonceErr := hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	block, blockErr := aes.NewCipher(key)
	if err := errors.Join(materialErr, keyErr, nonceErr, blockErr); err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	const pointSize, lastRecord = 65, 2
	header := slices.Concat(salt, binary.BigEndian.AppendUint32(nil, recordSize), []byte{pointSize}, ownPublic)
	return sealer.Seal(header, nonce, append(slices.Clip(plaintext), lastRecord), nil), nil
}

// vapid makes the Authorization header of RFC 8292.
func vapid(private []byte, endpoint *url.URL, contact string) (string, error) {
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), private)
	if err != nil {
		return "", err
	}
	origin := strings.ToLower(endpoint.Scheme + "://" + endpoint.Host)
	if endpoint.Scheme == "https" {
		origin = strings.TrimSuffix(origin, ":443")
	}
	claims := encode(map[string]any{"aud": origin, "exp": time.Now().Add(tokenLife).Unix(), "sub": contact})
	signed := base64URL.EncodeToString([]byte(`{"typ":"JWT","alg":"ES256"}`)) + "." + base64URL.EncodeToString(claims)
	digest := sha256.Sum256([]byte(signed))
	r, s, err := ecdsa.Sign(rand.Reader, key, digest[:])
	if err != nil {
		return "", err
	}
	signature := append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
	public, err := key.PublicKey.Bytes()
	return "vapid t=" + signed + "." + base64URL.EncodeToString(signature) + ", k=" + base64URL.EncodeToString(public), err
}
