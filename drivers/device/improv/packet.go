// Package improv gives a board its Wi-Fi network over a serial line, by the Improv protocol.
package improv

import (
	"bufio"
	"bytes"
	"io"
)

const (
	header = "IMPROV\x01"
	// A packet has its type and length after the header, and a checksum after its data.
	dataAt = len(header) + 2
)

// The types of a packet.
const (
	stateType   = 1
	errorType   = 2
	commandType = 3
)

type packet struct {
	kind byte
	data []byte
}

func checksum(data []byte) (sum byte) {
	for _, b := range data {
		sum += b
	}
	return sum
}

func counted(data []byte) []byte { return append([]byte{byte(len(data))}, data...) } //nolint:gosec // Join bounds what it sends.

// command encodes a call. Firmware that reads by lines needs the newline.
func command(id byte, arguments ...string) []byte {
	var data []byte
	for _, argument := range arguments {
		data = append(data, counted([]byte(argument))...)
	}
	wire := append(append([]byte(header), commandType), counted(append([]byte{id}, counted(data)...))...)
	return append(wire, checksum(wire), '\n')
}

// split is a bufio.SplitFunc that yields sound packets, and skips the log text and the frames around them.
func split(data []byte, _ bool) (advance int, token []byte, _ error) {
	// A torn packet may claim more bytes than will ever come, so the search goes on past an incomplete one.
	keepFrom := max(len(data)-len(header)+1, 0)
	for at := 0; ; at++ {
		found := bytes.Index(data[at:], []byte(header))
		if found < 0 {
			return keepFrom, nil, nil
		}
		at += found
		rest := data[at:]
		if len(rest) < dataAt || len(rest) <= dataAt+int(rest[dataAt-1]) {
			keepFrom = min(keepFrom, at)
		} else if end := dataAt + int(rest[dataAt-1]); checksum(rest[:end]) == rest[end] {
			return at + end + 1, rest[:end], nil
		}
	}
}

// scan calls each for every packet, until the line ends or each returns false.
func scan(line io.Reader, each func(packet) bool) {
	scanner := bufio.NewScanner(line)
	scanner.Split(split)
	for scanner.Scan() {
		if found := scanner.Bytes(); !each(packet{found[len(header)], bytes.Clone(found[dataAt:])}) {
			return
		}
	}
}
