// Package wifisim is a Deck Link board with Wi-Fi: it pairs, joins a network, calls deckd over TLS and updates itself.
package wifisim

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
)

// The one network that is in range.
const (
	SSID     = "attic"
	Password = "correct horse battery"
)

// Flash is what a board has kept and seen.
type Flash struct {
	Firmware         string
	Cert, CA         []byte
	Fingerprint      []byte
	Serial, Deck     string
	Refusal          int // the answer to its last request for a certificate, if that was no
	SSID             string
	Orientation      int
	Scope, Snapshots int
	// Slot holds the update so far, and Ranges where each download of it began.
	Slot   []byte
	Ranges []int
}

// Board is safe for concurrent use, once its settings are made.
type Board struct {
	ID       string
	MaxFrame int
	// ImprovOnly boards answer WifiConfig with 501.
	ImprovOnly bool

	key   *ecdsa.PrivateKey
	mu    sync.Mutex
	flash Flash
	// Spoil sets these.
	dropAt int
	damage bool
}

// New returns a board that runs version 1.0.
func New(id string) *Board {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // It cannot fail.
	return &Board{ID: id, MaxFrame: 4096, key: key, flash: Flash{Firmware: "1.0"}}
}

// Flash returns a copy.
func (b *Board) Flash() Flash {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.flash
}

// Spoil has the next update lose its link after some bytes, unless that is 0, or be written wrongly.
func (b *Board) Spoil(dropAt int, damage bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dropAt, b.damage = dropAt, damage
}

type talk struct {
	*Board
	line     io.Writer
	cert, ca []byte
}

func (t *talk) send(f fields) { _, _ = t.line.Write(frame(f)) } // The reader notices a dead line.

// Talk greets deckd on a line, and returns when that ends or the board restarts.
func (b *Board) Talk(line io.ReadWriter) {
	t := &talk{Board: b, line: line}
	t.send(fields{10: fields{1: 1, 2: b.ID, 3: "tile", 4: b.Flash().Firmware, 6: 1, 7: b.MaxFrame}})
	var pending, stuffed []byte // Improv and Deck Link each see every byte, as on a real board.
	for reader := bufio.NewReader(line); ; {
		next, err := reader.ReadByte()
		if err != nil {
			return
		}
		if pending = append(pending, next); t.improv(pending) || next == 0 && !improvUnderWay(pending) {
			pending = nil
		}
		switch {
		case next != 0:
			stuffed = append(stuffed, next)
		case t.handle(unframe(stuffed, b.MaxFrame)):
			stuffed = nil
		default:
			return
		}
	}
}

func (t *talk) handle(m message) (goOn bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seq := m.number(1)
	for field, data := range m {
		switch body := decode(data); field {
		case 11:
			t.flash.Scope = body.number(5)
			t.send(fields{14: fields{}})
			if body.number(6) == 1 && (t.flash.Serial == "" || t.flash.Serial != string(body[7])) {
				csr, _ := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, t.key) // deckd refuses an empty one.
				t.send(fields{1: 9, 60: fields{1: csr}})
			}
		case 12:
			t.send(fields{1: seq, 13: data})
		case 23:
			t.flash.Snapshots++
		case 50:
			t.flash.Refusal = body.number(1)
		case 201, 61:
			if t.cert, t.ca = append(t.cert, body[1]...), append(t.ca, body[2]...); field == 61 {
				t.flash.Cert, t.flash.CA, t.flash.Fingerprint, t.flash.Serial = t.cert, t.ca, body[5], string(body[7])
				t.flash.Deck = net.JoinHostPort(string(body[3]), strconv.Itoa(body.number(4))) // The last host is an address.
				t.cert, t.ca, t.flash.Refusal = nil, nil, 0
			}
		case 62:
			t.configure(seq, body)
		case 64:
			return t.update(body)
		case 200:
			t.flash.Orientation = body.number(1)
			t.send(fields{1: seq, 50: fields{1: http.StatusNoContent}})
		}
	}
	return true
}

func (t *talk) configure(seq int, config message) {
	const idle, joining, wrongPassword = 3, 4, 6
	if t.ImprovOnly {
		t.send(fields{1: seq, 50: fields{1: http.StatusNotImplemented}})
		return
	}
	t.send(fields{1: seq, 50: fields{1: http.StatusNoContent}})
	if t.flash.SSID = ""; config.number(3) == 1 {
		return
	}
	t.send(fields{63: fields{2: joining}})
	if t.join(config[1], config[2]) {
		t.send(fields{63: fields{2: idle, 4: "192.0.2.54"}})
	} else {
		t.send(fields{63: fields{2: wrongPassword}})
	}
}

func (b *Board) join(ssid, password []byte) bool {
	if string(ssid) != SSID || string(password) != Password {
		return false
	}
	b.flash.SSID = SSID
	return true
}
