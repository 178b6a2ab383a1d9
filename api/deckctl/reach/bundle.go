package reach

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// Bundle admits a panel, and writes its key and certificate to a file. deckd never sees the key.
type Bundle struct {
	*cli.Env
	Name, File string
	Scope      deck.Scope
	JSON       bool
}

// bundled is what --json prints.
type bundled struct {
	deck.Panel
	Bundle   string `json:"bundle"`
	Password string `json:"password,omitempty"`
}

// Run leaves neither a device nor a file behind if it fails.
func (b Bundle) Run(ctx context.Context) error {
	if b.Name == "" {
		return cli.Usagef("--bundle needs the panel's NAME")
	}
	file, err := os.OpenFile(b.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; name a new file", b.File)
	}
	if err != nil {
		return err
	}
	made, err := b.write(ctx, file)
	if err = errors.Join(err, file.Close()); err != nil {
		if made.ID != "" {
			_, failure := cli.Call(ctx, b.Env, ops.RevokeDevice, ops.Revocation{DeviceRef: ops.DeviceRef{ID: made.ID}})
			err = errors.Join(err, failure)
		}
		return errors.Join(err, os.Remove(b.File))
	}
	if b.JSON {
		return b.Out.JSON(made)
	}
	b.Out.Printf("Paired %s with scope %s. Whoever has %s is that device.\n", made.Name, made.Scope, screen.Line(b.File))
	b.Out.Field("URL", screen.Plain.Of(made.URL))
	if made.Password != "" {
		b.Out.Field("Password", screen.Bold.Of(made.Password))
		b.Out.Printf("Import the file into the panel's browser with that password, which is shown only now.\n")
		return nil
	}
	try := []string{"curl", "--cert", b.File}
	if made.TrustCA {
		try = append(try, "--cacert", b.File)
	}
	b.Out.Field("Try", screen.Plain.Of(cli.ShellWords(append(try, made.URL+"/v1/sessions")...)))
	return nil
}

func (b Bundle) write(ctx context.Context, file *os.File) (made bundled, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return made, err
	}
	public, publicErr := x509.MarshalPKIXPublicKey(&key.PublicKey)
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(publicErr, privateErr); err != nil {
		return made, err
	}
	made.Bundle = b.File
	if made.Panel, err = cli.Call(ctx, b.Env, ops.CreatePanel, ops.NewPanel{Name: b.Name, Scope: b.Scope, PublicKey: encode("PUBLIC KEY", public)}); err != nil {
		return made, err
	}
	content := []byte(made.Certificate + made.CA + encode("PRIVATE KEY", private))
	if kind := strings.ToLower(filepath.Ext(b.File)); kind == ".p12" || kind == ".pfx" {
		made.Password = strings.ToLower(rand.Text()[:16])
		if content, err = forBrowsers(made, key); err != nil {
			return made, err
		}
	}
	_, err = file.Write(content)
	return made, err
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// forBrowsers uses the old ciphers, since many phones read no others. The password's 80 bits make up for them.
func forBrowsers(made bundled, key *ecdsa.PrivateKey) ([]byte, error) {
	var chain []*x509.Certificate
	for _, text := range []string{made.Certificate, made.CA} {
		block, _ := pem.Decode([]byte(text))
		if block == nil {
			return nil, errors.New("deckd sent no certificate")
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		chain = append(chain, certificate)
	}
	return pkcs12.LegacyDES.Encode(key, chain[0], chain[1:], made.Password)
}
