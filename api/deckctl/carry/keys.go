package carry

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"deckd/api/deckctl/cli"
	"deckd/config/textfile"
)

const (
	// maxWorkFactor is four times what export asks of scrypt, and takes 1 GiB.
	maxWorkFactor  = 20
	shortestPhrase = 8
)

// secrets are the ways to name a key. No flag takes a secret itself, since other users can read arguments.
type secrets struct {
	*cli.Env
	keyFile, passphraseFile string
}

func (s *secrets) addFlags(cmd *cobra.Command, key string) {
	cmd.Flags().StringVar(&s.keyFile, "key", "", key)
	cmd.Flags().StringVar(&s.passphraseFile, "passphrase-file", "", "take the passphrase from the first line of this `file`")
	for _, name := range []string{"key", "passphrase-file"} {
		_ = cmd.MarkFlagFilename(name) // The flag exists.
	}
}

func readSecret(path string) ([]byte, error) {
	text, err := textfile.ReadFile(path, path, textfile.SecretLimit)
	return []byte(strings.ReplaceAll(text, "\r\n", "\n")), err
}

func (s *secrets) passphrase(prompt string) (string, error) {
	if s.passphraseFile != "" {
		text, err := readSecret(s.passphraseFile)
		return textfile.FirstLine(string(text)), err
	}
	if !s.Interactive {
		return "", errors.New("a passphrase is needed, and there is no terminal to ask on; use --passphrase-file")
	}
	return s.AskUnseen(prompt)
}

func (s *secrets) recipients() ([]age.Recipient, error) {
	if s.keyFile != "" {
		text, err := readSecret(s.keyFile)
		if err != nil {
			return nil, err
		}
		return recipientsIn(text)
	}
	phrase, err := s.passphrase("Passphrase:")
	if err == nil && len(phrase) < shortestPhrase {
		err = fmt.Errorf("a passphrase needs at least %d characters", shortestPhrase)
	}
	if err == nil && s.passphraseFile == "" {
		var again string
		if again, err = s.AskUnseen("Once more:"); err == nil && again != phrase {
			err = errors.New("the two differ, so nothing was written")
		}
	}
	if err != nil {
		return nil, err
	}
	recipient, err := age.NewScryptRecipient(phrase)
	return []age.Recipient{recipient}, err
}

var errNoKey = errors.New("the key file holds neither an SSH key (ed25519 or RSA) nor a Solana keypair")

// privateKey reads an SSH key, or a Solana keypair: the 64 bytes of an ed25519 key, as a JSON array.
func privateKey(text []byte) (any, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return ssh.ParseRawPrivateKey(text)
	}
	var key ed25519.PrivateKey
	if json.Unmarshal(text, &key) != nil || len(key) != ed25519.PrivateKeySize || !key.Equal(ed25519.NewKeyFromSeed(key.Seed())) {
		return nil, errDamagedKeypair
	}
	return key, nil
}

var errDamagedKeypair = errors.New("the Solana keypair is damaged: it must be 64 numbers, whose second half belongs to the first")

// recipientsIn takes a private key for its public half, or else any number of public keys.
func recipientsIn(text []byte) (recipients []age.Recipient, err error) {
	key, err := privateKey(text)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		text = ssh.MarshalAuthorizedKey(locked.PublicKey)
	} else if errors.Is(err, errDamagedKeypair) {
		return nil, err
	} else if signer, err := ssh.NewSignerFromKey(key); err == nil {
		text = ssh.MarshalAuthorizedKey(signer.PublicKey())
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		recipient, err := agessh.ParseRecipient(line) //nolint:staticcheck // Deprecated as not post-quantum, which the docs say.
		if err != nil {
			return nil, errNoKey // Its own error may quote a secret.
		}
		recipients = append(recipients, recipient)
	}
	if recipients == nil {
		return nil, errNoKey
	}
	return recipients, nil
}

// refusal is an error that already names the cause and the fix.
type refusal struct{ error }

// Unwrap implements age.Identity, so that a person is asked only for what the archive needs.
func (s *secrets) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	identity, wrong := s.keyIdentity, "it is encrypted to another key"
	if len(stanzas) == 1 && stanzas[0].Type == "scrypt" {
		identity, wrong = s.passphraseIdentity, "the passphrase is wrong"
	}
	key, err := identity()
	if err != nil {
		return nil, refusal{err}
	}
	fileKey, err := key.Unwrap(stanzas)
	if errors.Is(err, age.ErrIncorrectIdentity) {
		return nil, refusal{errors.New(wrong)}
	}
	return fileKey, err
}

func (s *secrets) passphraseIdentity() (age.Identity, error) {
	phrase, err := s.passphrase("Passphrase:")
	if err != nil {
		return nil, err
	}
	identity, err := age.NewScryptIdentity(phrase)
	if err == nil {
		identity.SetMaxWorkFactor(maxWorkFactor)
	}
	return identity, err
}

func (s *secrets) keyIdentity() (age.Identity, error) {
	if s.keyFile == "" {
		return nil, errors.New("it is encrypted to a key; name the private SSH key or the Solana keypair with --key")
	}
	text, err := readSecret(s.keyFile)
	if err != nil {
		return nil, err
	}
	key, err := privateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		phrase, err := s.passphrase("Passphrase of the key:")
		if err != nil {
			return nil, err
		}
		if key, err = ssh.ParseRawPrivateKeyWithPassphrase(text, []byte(phrase)); err != nil {
			return nil, errors.New("the passphrase of the key is wrong")
		}
	}
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return agessh.NewEd25519Identity(key)
	case *ed25519.PrivateKey:
		return agessh.NewEd25519Identity(*key)
	case *rsa.PrivateKey:
		return agessh.NewRSAIdentity(key)
	}
	if errors.Is(err, errDamagedKeypair) {
		return nil, err
	}
	return nil, fmt.Errorf("%w; import needs the private key, not its .pub file", errNoKey)
}

func unseal(from io.Reader, key age.Identity) (io.Reader, error) {
	const intro = "age-encryption.org/"
	buffered := bufio.NewReader(from)
	if start, err := buffered.Peek(len(intro)); errors.As(err, new(*os.PathError)) {
		return nil, err
	} else if string(start) != intro {
		return nil, fmt.Errorf("%w; only one made with a key or a passphrase can be imported", errForeign)
	}
	opened, err := age.Decrypt(buffered, key)
	if refused, ok := errors.AsType[refusal](err); ok {
		return nil, refused
	} else if err != nil {
		return nil, damaged(err)
	}
	return opened, nil
}
