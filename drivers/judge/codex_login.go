package judge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const maxSettingsBytes = 16 << 20

// login is all that a judge takes from the user's settings of Codex: how to reach their model.
type login struct {
	model    string
	settings []string
	env      []string
}

func readLogin(env []string) (l login, err error) {
	home := cmp.Or(deck.Getenv(env, "HOME"), deck.Getenv(env, "USERPROFILE"))
	path := filepath.Join(cmp.Or(deck.Getenv(env, "CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
	text, err := watch.ReadFile(path, maxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	var all object
	if err = cmp.Or(err, toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &all)); err != nil {
		return l, deck.Errorf(deck.Conflict, "cannot read %s: %v", path, err)
	}
	l.model, _ = all["model"].(string)
	for key := range strings.FieldsSeq("model_provider cli_auth_credentials_store forced_login_method forced_chatgpt_workspace_id chatgpt_base_url openai_base_url analytics") {
		if value, set := all[key]; set {
			l.settings = append(l.settings, setting(key, value))
		}
	}
	name, _ := all["model_provider"].(string)
	providers, _ := all["model_providers"].(object)
	if provider, ok := providers[name].(object); ok {
		l.moveSecrets(provider)
		l.settings = append(l.settings, setting("model_providers", object{name: provider}))
	}
	return l, nil
}

// moveSecrets keeps them off the command line, which other users can read.
func (l *login) moveSecrets(provider object) {
	variable := func(value any) string {
		name := fmt.Sprintf("DECKD_JUDGE_SECRET_%d", len(l.env))
		l.env = append(l.env, fmt.Sprint(name, "=", value))
		return name
	}
	if token, set := provider["experimental_bearer_token"]; set && provider["env_key"] == nil {
		provider["env_key"] = variable(token)
	}
	headers, _ := provider["http_headers"].(object)
	moved := object{}
	for _, header := range slices.Sorted(maps.Keys(headers)) {
		moved[header] = variable(headers[header])
	}
	own, _ := provider["env_http_headers"].(object)
	maps.Copy(moved, own)
	provider["env_http_headers"] = moved
	delete(provider, "experimental_bearer_token")
	delete(provider, "http_headers")
}

// setting spells one for -c.
func setting(key string, value any) string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(object{key: value}) // It was read as TOML.
	return strings.Replace(strings.TrimSpace(text.String()), " = ", "=", 1)
}
