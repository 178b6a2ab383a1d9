package carry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"golang.org/x/crypto/ssh"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/config/paths"
	"deckd/drivers/agent/carry"
)

const session = "0b5c7f6e-3d0a-4c57-9a55-1f2e3d4c5b6a"

// home is a machine without a deckd.
type home struct {
	*testing.T
	importOptions
	dir, store string
	key        ed25519.PrivateKey
}

func newHome(t *testing.T) *home {
	h := &home{T: t, dir: t.TempDir(), store: t.TempDir()}
	t.Setenv("CLAUDE_CONFIG_DIR", h.store)
	t.Setenv("CODEX_HOME", h.store)
	t.Setenv("TMPDIR", h.store) // So that a stage that is left shows.
	h.Env = &cli.Env{Out: screen.New(io.Discard), Err: screen.New(io.Discard), Paths: func() (paths.Paths, error) { return paths.In(h.dir), nil }}
	h.key = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize))
	h.cwd, h.keyFile = h.dir, h.file("id.json", keypair(h.key))
	return h
}

func keypair(key []byte) []byte { return []byte(strings.ReplaceAll(fmt.Sprintf("%d", key), " ", ",")) }

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) file(name string, content []byte) string {
	h.must(os.WriteFile(filepath.Join(h.dir, name), content, 0o600))
	return filepath.Join(h.dir, name)
}

type member struct {
	tar.Header
	content string
}

func named(name, content string) member {
	return member{tar.Header{Name: name, Size: int64(len(content))}, content}
}

func about(format int, agent, id string) member {
	return named(manifestName, fmt.Sprintf(`{"format":%d,"agent":%q,"session":%q,"cwd":"/old/app"}`, format, agent, id))
}

func transcript(turns ...string) member {
	var text strings.Builder
	for _, turn := range turns {
		fmt.Fprintf(&text, `{"uuid":%q,"cwd":"/old/app","text":"\"cwd\":\"/old/app\""}`+"\n"+`{"type":"last-prompt"}`+"\n", turn)
	}
	return named(filePrefix+session+".jsonl", text.String())
}

// seal writes format 1 by hand, so that it also pins what later releases must open.
func (h *home) seal(to []age.Recipient, members ...member) []byte {
	if to == nil {
		to, _ = recipientsIn(keypair(h.key))
	}
	var out bytes.Buffer
	sealed, err := age.Encrypt(&out, to...)
	h.must(err)
	packed, _ := gzip.NewWriterLevel(sealed, gzip.NoCompression)
	files := tar.NewWriter(packed)
	for _, m := range members {
		h.must(files.WriteHeader(&m.Header))
		_, _ = io.WriteString(files, m.content) // Some lie about their size.
	}
	_ = files.Close()
	h.must(errors.Join(packed.Close(), sealed.Close()))
	return out.Bytes()
}

func (h *home) take(archive []byte) (imported, error) {
	return h.run(h.Context(), h.file("in.age", archive))
}

func (h *home) stored() string {
	var all strings.Builder
	h.must(filepath.WalkDir(h.store, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		fmt.Fprintf(&all, "%s\n%s", path, content)
		return err
	}))
	return all.String()
}

func (h *home) wantRefused(why string, archive []byte) {
	h.Helper()
	before := h.stored()
	if _, err := h.take(archive); err == nil || !strings.Contains(err.Error(), why) {
		h.Errorf("got %v, want a refusal with %q", err, why)
	}
	if after := h.stored(); after != before {
		h.Errorf("refusing with %q left %s", why, after)
	}
}

func (h *home) want(status carry.Status, archive []byte) {
	h.Helper()
	if got, err := h.take(archive); err != nil || got.Status != status {
		h.Errorf("got %+v and %v, want %s", got, err, status)
	}
}

func TestABadArchiveLeavesNothing(t *testing.T) {
	h := newHome(t)
	head, talk := about(1, "claude", session), transcript("a")
	good := h.seal(nil, head, talk, named(filePrefix+session+"/tool-results/long.txt", strings.Repeat("x", 200<<10)))
	for _, cut := range []int{30, 150, 64 << 10, len(good) - 1} {
		h.wantRefused("damaged or cut short", good[:cut])
		flipped := bytes.Clone(good)
		flipped[max(cut, 300)] ^= 1
		h.wantRefused("damaged or cut short", flipped)
	}
	h.wantRefused("damaged", append(bytes.Clone(good), 0))
	h.wantRefused("no archive", []byte("# A conversation\n"))
	h.wantRefused("no archive", h.seal(nil, talk))
	h.wantRefused("update deckd", h.seal(nil, about(2, "claude", session), talk))
	h.wantRefused("does not know", h.seal(nil, about(1, "other", session), talk))
	h.wantRefused("no archive", h.seal(nil, about(1, "claude", "../x"), talk))
	h.wantRefused("no conversation", h.seal(nil, head))
	h.wantRefused("damaged", h.seal(nil, head, talk, talk))
	h.wantRefused("over the limit", h.seal(nil, head, talk, member{Header: tar.Header{Name: filePrefix + "big", Size: maxBytes}}))
	for _, name := range []string{"/abs", "other", filePrefix + "../x", filePrefix + "/abs", filePrefix + session + "/../../x", filePrefix + `..\x`} {
		h.wantRefused("no plain file", h.seal(nil, head, talk, named(name, "x")))
	}
	h.wantRefused("no plain file", h.seal(nil, head, member{Header: tar.Header{Name: filePrefix + session, Typeflag: tar.TypeSymlink, Linkname: h.dir}}))
	h.wantRefused("no part of", h.seal(nil, head, talk, named(filePrefix+"memory/MEMORY.md", "x")))
	h.wantRefused("no part of", h.seal(nil, about(1, "claude", "memory"), named(filePrefix+"memory.jsonl", talk.content), named(filePrefix+"memory/MEMORY.md", "x")))
	for _, agent := range []string{"codex", "opencode"} {
		h.wantRefused("no part of", h.seal(nil, about(1, agent, session), named(filePrefix+"config.toml", "x")))
	}
	h.cwd = ""
	h.wantRefused("--cwd", good)
	h.cwd = h.dir
	h.want(carry.Added, good)
}

func TestAConversationOnlyGrows(t *testing.T) {
	h := newHome(t)
	archive := func(turns ...string) []byte { return h.seal(nil, about(1, "claude", session), transcript(turns...)) }
	h.want(carry.Added, archive("a"))
	h.want(carry.Unchanged, archive("a"))
	h.want(carry.Updated, archive("a", "b"))
	h.want(carry.Unchanged, archive("a"))
	h.wantRefused("went another way", archive("a", "c"))
	if stored := h.stored(); strings.Count(stored, `"uuid"`) != 2 || strings.Contains(stored, `"cwd":"/old`) || strings.Count(stored, `\"cwd\":\"/old/app\"`) != 2 {
		t.Errorf("want two turns, in the new folder and with their text as it was:\n%s", stored)
	}
}

func TestKeys(t *testing.T) {
	h := newHome(t)
	sealTo := func(key []byte) []byte {
		to, err := recipientsIn(key)
		h.must(err)
		return h.seal(to, about(1, "claude", session), transcript("a"))
	}
	public, err := ssh.NewPublicKey(h.key.Public())
	h.must(err)
	plain, err := ssh.MarshalPrivateKey(h.key, "")
	h.must(err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(h.key, "", []byte("open sesame"))
	h.must(err)
	archive := sealTo(append([]byte("# laptop\n"), ssh.MarshalAuthorizedKey(public)...))
	h.want(carry.Added, archive)
	h.keyFile = h.file("key", []byte("\ufeff"+strings.ReplaceAll(string(pem.EncodeToMemory(plain)), "\n", "\r\n")))
	h.want(carry.Unchanged, sealTo(pem.EncodeToMemory(plain)))
	h.keyFile = h.file("key", pem.EncodeToMemory(locked))
	h.wantRefused("--passphrase-file", archive)
	h.passphraseFile = h.file("phrase", []byte("open sesame\r\n"))
	h.want(carry.Unchanged, sealTo(pem.EncodeToMemory(locked)))

	other := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	for why, key := range map[string][]byte{
		"another key": keypair(other), "keypair is damaged": keypair(append(other.Seed(), h.key[32:]...)), ".pub": ssh.MarshalAuthorizedKey(public),
	} {
		h.keyFile = h.file("key", key)
		h.wantRefused(why, archive)
	}
	h.keyFile = ""
	h.wantRefused("--key", archive)

	to, err := h.recipients()
	h.must(err)
	to[0].(*age.ScryptRecipient).SetWorkFactor(2)
	archive = h.seal(to, about(1, "claude", session), transcript("a"))
	h.want(carry.Unchanged, archive)
	h.file("phrase", []byte("open barley"))
	h.wantRefused("passphrase is wrong", archive)
}

func TestAnArchiveDoesNotChooseItsFolder(t *testing.T) {
	for agent, record := range map[string]string{
		"claude": `{"uuid":%q,"cwd":%s}`,
		"codex":  `{"timestamp":"2026-01-02T00:00:00Z","type":"session_meta","payload":{"id":%q,"cwd":%s}}`,
	} {
		for _, folder := range []string{`"/private"`, `"/old/app/../../private"`} {
			h := newHome(t)
			in := func(folder string) []byte {
				return h.seal(nil, about(1, agent, session), named(filePrefix+session+".jsonl", fmt.Sprintf(record, session, folder)+"\n"))
			}
			h.wantRefused("would go on in", in(" "+folder))
			if h.want(carry.Added, in(folder)); strings.Contains(h.stored(), `/private"`) {
				t.Errorf("%s has %s", agent, h.stored())
			}
		}
	}
}
