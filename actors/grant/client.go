package grant

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

const (
	maxClientID   = 2 << 10
	maxClientName = 48
	maxSite       = 253 + len(":65535")
	publicClient  = "none"
)

// Refusal is an error as OAuth words it.
type Refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (r *Refusal) Error() string { return r.Description }

// InvalidClient is the one refusal that has the status 401.
const InvalidClient = "invalid_client"

func refuse(code, format string, args ...any) error {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// hash is also PKCE's S256.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// client is all of a registration, and its encoding is the client's id. So registering costs deckd nothing, and outlasts a restart.
// It needs no signature: anybody may register anything, and an id that is changed is another client's, with no grant.
type client struct {
	Name      string   `json:"n"`
	Redirects []string `json:"r"`
	Digest    string   `json:"s,omitempty"` // of its secret
}

// Metadata is what deckd reads of a registration (RFC 7591).
type Metadata struct {
	Name       string   `json:"client_name,omitempty"`
	Redirects  []string `json:"redirect_uris"`
	AuthMethod string   `json:"token_endpoint_auth_method"`
}

// Registration answers one.
type Registration struct {
	Metadata
	ID            string   `json:"client_id"`
	IssuedAt      int64    `json:"client_id_issued_at"`
	Secret        string   `json:"client_secret,omitempty"`
	SecretExpires *int     `json:"client_secret_expires_at,omitempty"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// Flows lists the ways to a token.
func Flows() []string { return []string{"authorization_code", "refresh_token"} }

// AuthMethods lists the ways in which a client can name itself.
func AuthMethods() []string {
	return []string{publicClient, "client_secret_post", "client_secret_basic"}
}

// Register answers a client's metadata, given as JSON.
func Register(document []byte) (Registration, error) {
	made := Registration{IssuedAt: now().Unix(), GrantTypes: Flows(), ResponseTypes: []string{"code"}}
	if json.Unmarshal(document, &made.Metadata) != nil {
		return made, refuse("invalid_client_metadata", "the body must be a JSON object with a list of redirect_uris")
	}
	made.Name = plainName(made.Name)
	registered := client{Name: made.Name, Redirects: made.Redirects}
	if err := registered.check(); err != nil {
		return made, err
	}
	if made.AuthMethod == "client_secret_post" || made.AuthMethod == "client_secret_basic" {
		made.Secret, made.SecretExpires = rand.Text(), new(0)
		registered.Digest = hash(made.Secret)
	} else {
		made.AuthMethod = publicClient
	}
	encoded, err := json.Marshal(registered)
	if made.ID = base64.RawURLEncoding.EncodeToString(encoded); len(made.ID) > maxClientID {
		return made, refuse("invalid_client_metadata", "the redirect_uris are too long; together they take about 1 KiB")
	}
	return made, err
}

func clientOf(id string) (found client, err error) {
	encoded, err := base64.RawURLEncoding.DecodeString(id)
	if err != nil || len(id) > maxClientID || json.Unmarshal(encoded, &found) != nil || found.check() != nil {
		return found, refuse(InvalidClient, "the client_id is not one that deckd gave out; register again")
	}
	found.Name = plainName(found.Name)
	return found, nil
}

func (c client) check() error {
	if len(c.Redirects) == 0 {
		return refuse("invalid_redirect_uri", "redirect_uris is empty")
	}
	for _, redirect := range c.Redirects {
		if siteOf(redirect) == "" {
			return refuse("invalid_redirect_uri", "a redirect URI must be ASCII and use https, or http on loopback, with no user or fragment")
		}
	}
	return nil
}

// redirectFor returns where a request that names a redirect URI, or none, is answered.
func (c client) redirectFor(named string) (string, bool) {
	if named == "" && len(c.Redirects) == 1 {
		return c.Redirects[0], true
	}
	return named, siteOf(named) != "" && slices.ContainsFunc(c.Redirects, func(own string) bool { return anyPort(own) == anyPort(named) })
}

// anyPort drops the port of a safe URI on loopback, where a program listens wherever it finds room (RFC 8252, 7.3).
func anyPort(redirect string) string {
	if parsed, err := url.Parse(redirect); err == nil && parsed.Scheme == "http" && parsed.Port() != "" {
		return strings.Replace(redirect, parsed.Host, strings.TrimSuffix(parsed.Host, ":"+parsed.Port()), 1)
	}
	return redirect
}

// siteOf returns the host of a redirect URI, or nothing for one that is unsafe or that a browser might read otherwise.
func siteOf(redirect string) string {
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }
	parsed, err := url.Parse(redirect)
	if err != nil || len(parsed.Host) > maxSite || parsed.User != nil || parsed.Hostname() == "" || strings.ContainsFunc(redirect+parsed.Host, odd) {
		return ""
	}
	if parsed.Scheme == "https" || parsed.Scheme == "http" && deck.IsLoopback(parsed.Hostname()) {
		return strings.ToLower(parsed.Host)
	}
	return ""
}

// plainName keeps only what is visible of a stranger's name for itself.
func plainName(claimed string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, claimed)
	return cmp.Or(deck.Line(visible, maxClientName), "Assistant")
}
