package grant

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func FuzzAClientIsWhatItRegistered(f *testing.F) {
	for _, redirect := range []string{"https://example.com/cb?a=b", "http://127.0.0.1:1/", "app://cb", "https://a@b.example/#c", "javascript:x"} {
		f.Add([]byte(`{"client_name":" A\u202e\nb ","token_endpoint_auth_method":"client_secret_post","redirect_uris":["` + redirect + `"]}`))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		made, err := Register(document)
		if err != nil {
			return
		}
		found, err := clientOf(made.ID)
		if err != nil || found.Name != made.Name || !slices.Equal(found.Redirects, made.Redirects) || len(found.Name) > maxClientName || strings.ContainsFunc(found.Name, unicode.IsControl) {
			t.Errorf("%+v is found as %+v (%v)", made.Metadata, found, err)
		}
	})
}
