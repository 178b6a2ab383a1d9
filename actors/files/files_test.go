package files

import (
	"encoding/base64"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const pngStart = "\x89PNG\r\n\x1a\n"

type place struct {
	*Files
	t       testing.TB
	outside string
	record  chat.Record
}

func newPlace(t testing.TB) place {
	dir := t.TempDir()
	record := chat.Record{Session: "s1", Dir: filepath.Join(dir, "app"), Settings: deck.ChatSettings{Folders: []string{filepath.Join(dir, "lib")}}}
	return place{New(filepath.Join(dir, "uploads"), deck.DefaultRetention), t, dir, record}
}

func (p place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p place) write(name, content string) string {
	path := filepath.Join(p.record.Dir, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (p place) upload(name, content string) deck.Upload {
	p.t.Helper()
	u, err := p.Start(p.record, name, int64(len(content)))
	p.must(err)
	u, err = p.Write(u.ID, 0, []byte(content))
	p.must(err)
	return u
}

func (p place) wantCode(what string, err error, code deck.Code) {
	p.t.Helper()
	if err == nil || deck.CodeOf(err) != code {
		p.t.Errorf("%s gave %v, want %s", what, err, code)
	}
}

func TestANameStaysInItsFolder(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{"..", "/", `\`, "CON", "nul", ".", ":", " ", "\x00", "$(x)", "CLAUDE.md", strings.Repeat("é", 300)}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		given := strings.Join(rapid.SliceOf(pieces).Draw(t, "name"), "")
		name := storedName(given)
		if !filepath.IsLocal(name) || len(name) > 200 || strings.ContainsAny(name, "/\\: \x00$'\"\n") || name[0] == '.' || strings.HasSuffix(name, ".") || name == storedName(given) {
			t.Fatalf("%q is stored as %q", given, name)
		}
	})
	if name := storedName(`C:\Users\me\Q3 résumé.tar.gz`); name[8:] != "-Q3_résumé.tar.gz" {
		t.Errorf("got %q", name)
	}
}

func TestAnUploadAppearsOnlyWhenWhole(t *testing.T) {
	p := newPlace(t)
	u, err := p.Start(p.record, "a.txt", 6)
	p.must(err)
	for range 2 {
		u, err = p.Write(u.ID, 0, []byte("abc"))
		p.must(err)
	}
	if _, err := os.Stat(u.Path); err == nil || u.Received != 3 {
		t.Errorf("half of %+v can be read", u)
	}
	_, err = p.Write(u.ID, 4, []byte("e"))
	p.wantCode("a gap", err, deck.Conflict)
	_, err = p.Write(u.ID, 3, []byte("defg"))
	p.wantCode("too much", err, deck.TooLarge)
	for _, part := range []string{"def", "xyz"} {
		u, err = p.Write(u.ID, 3, []byte(part))
		p.must(err)
	}
	if text, _ := os.ReadFile(u.Path); string(text) != "abcdef" {
		t.Errorf("it holds %q", text)
	}
	_, err = os.Stat(p.upload("empty", "").Path)
	p.must(err)
}

func TestImagesAreKnownByTheirBytes(t *testing.T) {
	p := newPlace(t)
	photo, page, large := p.upload("photo.txt", pngStart), p.upload("page.png", "<html>"), p.upload("large.png", pngStart+strings.Repeat("x", deck.MaxImageBytes))
	if !photo.Image || page.Image || large.Image {
		t.Errorf("got %+v, %+v and %+v", photo, page, large)
	}
	elsewhere, own := p.write("../elsewhere.png", pngStart), p.write("own.png", pngStart)
	link := filepath.Join(filepath.Dir(photo.Path), "link.png")
	p.must(os.Symlink(elsewhere, link))
	for path, code := range map[string]deck.Code{page.Path: deck.Invalid, large.Path: deck.TooLarge, own: deck.Forbidden, link: deck.Forbidden, "own.png": deck.Invalid, photo.Path + "x": deck.NotFound} {
		_, err := p.TakeImages(p.record, []string{photo.Path, path}, false)
		p.wantCode(path, err, code)
	}
	taken, err := p.TakeImages(p.record, []string{own, elsewhere}, true)
	if p.must(err); taken[0] != own || filepath.Dir(taken[1]) != filepath.Dir(photo.Path) {
		t.Errorf("a local caller's images are %q", taken)
	}
}

func TestOnlyMediaInTheFoldersIsOpened(t *testing.T) {
	p := newPlace(t)
	secret := p.write("../secret.png", pngStart)
	p.write("../app2/a.png", pngStart)
	p.write("page.svg", "<!DOCTYPE html><svg></svg>")
	p.write("utf16.mp3", "\xff\xfeK\x00E\x00Y\x00")
	p.write("dir.png/x", "")
	p.must(os.Symlink("../secret.png", filepath.Join(p.record.Dir, "link.png")))
	p.must(os.Symlink(p.outside, filepath.Join(p.record.Dir, "out")))
	for _, name := range []string{"../secret.png", "../app2/a.png", "link.png", "out/secret.png", "page.svg", "utf16.mp3", "dir.png"} {
		_, err := p.Open(p.record, p.record.Dir+"/"+name)
		p.wantCode(name, err, deck.Forbidden)
	}
	_, err := p.Open(chat.Record{Session: "no folder"}, secret)
	p.wantCode("a conversation without a folder", err, deck.Forbidden)
	for content, want := range map[string]string{
		"\x00\x00\x00\x14ftypqt  ": "video/quicktime", "\x00\x00\x00\x1cftypM4A ": "audio/mp4", "RIFF\x00\x00\x00\x00WAVE": "audio/wav",
		"\ufeff<?xml version=\"1.0\"?>\n<!-- a > b -->\n<svg>": SVG,
	} {
		file, err := p.Open(p.record, p.write("../lib/any", content))
		if p.must(err); file.Type() != want {
			t.Errorf("%q is %s, want %s", content, file.Type(), want)
		}
		p.must(file.Close())
	}
}

func TestAReplyShowsWhatItNames(t *testing.T) {
	p := newPlace(t)
	for _, name := range []string{"a.png", "out/b.PNG", "shot (1).png", "my shot.png", "../lib/c.png", "../secret.png", "图.png"} {
		p.write(name, pngStart)
	}
	p.write("text.png", "words")
	for text, want := range map[string][]string{
		"See a.png, then **out/b.PNG** and ./a.png.":                                                                    {"a.png", "out/b.PNG"},
		"![x](my%20shot.png) [y](<shot (1).png>)":                                                                       {"my shot.png", "shot (1).png"},
		"Saved as `shot (1).png` and \"my shot.png\"":                                                                   {"shot (1).png", "my shot.png"},
		"[it](file://" + filepath.ToSlash(p.record.Dir) + "/a.png)":                                                     {"a.png"},
		"c.png or ../lib/c.png 保存：图.png。":                                                                               {"../lib/c.png", "图.png"},
		"https://x.example/a.png https://x.example/?f=a.png //x/a.png a.png.bak a.pngx text.png gone.png ../secret.png": nil,
	} {
		block := deck.Block{Kind: deck.ReplyBlock, Text: text}
		p.Dress(p.record, &block)
		var got []string
		for _, media := range block.Media {
			name, _ := filepath.Rel(p.record.Dir, media.Path)
			got = append(got, filepath.ToSlash(name))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q shows %q, want %q", text, got, want)
		}
	}
}

func TestReturnedMediaGetsOneFile(t *testing.T) {
	p := newPlace(t)
	encode := base64.StdEncoding.EncodeToString
	returned := []deck.Media{{Type: "text/html", Base64: encode([]byte(pngStart))}, {Type: "image/png", Base64: encode([]byte("<html>"))}, {Base64: encode([]byte(pngStart+"a")) + "!"}}
	for range 2 {
		block := deck.Block{Kind: deck.ToolBlock, Media: returned}
		if p.Dress(p.record, &block); len(block.Media) != 1 || block.Media[0].Type != "image/png" || len(p.list()) != 1 {
			t.Fatalf("got %+v, and %d files", block.Media, len(p.list()))
		}
	}
}

func TestOldFilesExpireOrMakeRoom(t *testing.T) {
	p := newPlace(t)
	p.capacity = 40
	var paths []string
	for _, days := range []time.Duration{31, 3, 2, 0} {
		path, then := p.upload("f", "0123456789").Path, time.Now().Add(-days*24*time.Hour)
		p.must(os.Chtimes(path, then, then))
		paths = append(paths, path)
	}
	wantGone := func(count int) {
		t.Helper()
		for i, path := range paths {
			if _, err := os.Stat(path); (err != nil) != (i < count) {
				t.Errorf("file %d: %v, want the %d oldest gone", i, err, count)
			}
		}
	}
	p.sweep(0)
	wantGone(1)
	p.upload("f", strings.Repeat("x", 20))
	wantGone(2)
	_, err := p.Start(p.record, "f", 20)
	p.wantCode("more than today's files leave", err, deck.TooLarge)
}

func BenchmarkDress(b *testing.B) {
	p := newPlace(b)
	p.write("chart.png", pngStart)
	prose := strings.Repeat("I changed main.go. It passes now, e.g. on v1.2. ", 40)
	for name, block := range map[string]deck.Block{
		"prose":    {Kind: deck.ReplyBlock, Text: prose},
		"named":    {Kind: deck.ReplyBlock, Text: prose + "See chart.png."},
		"returned": {Kind: deck.ToolBlock, Media: []deck.Media{{Base64: base64.StdEncoding.EncodeToString([]byte(pngStart + strings.Repeat("x", 500<<10)))}}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p.Dress(p.record, new(block))
			}
		})
	}
}
