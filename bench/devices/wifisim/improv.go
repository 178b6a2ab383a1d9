package wifisim

import "bytes"

const improvCommand = "IMPROV\x01\x03"

func improvUnderWay(pending []byte) bool { return bytes.HasPrefix(pending, []byte(improvCommand)) }

func improvSum(data []byte) (sum byte) {
	for _, b := range data {
		sum += b
	}
	return sum
}

// improv answers a command once all of it has come, with its newline.
func (t *talk) improv(pending []byte) bool {
	const state, failure, ready, joining, joined, cannotJoin = 1, 2, 2, 3, 4, 3
	if !improvUnderWay(pending) || len(pending) < 9 || len(pending) < 11+int(pending[8]) {
		return false
	}
	reply := func(kind, value byte) {
		packet := append([]byte("IMPROV\x01"), kind, 1, value)
		_, _ = t.line.Write(append(packet, improvSum(packet), '\n')) // The reader notices a dead line.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch end := len(pending) - 2; {
	case improvSum(pending[:end]) != pending[end]:
		reply(failure, 1)
	case pending[9] == 2:
		reply(state, ready)
	case pending[9] == 1:
		reply(state, joining)
		if nameEnd := 12 + int(pending[11]); t.join(pending[12:nameEnd], pending[nameEnd+1:end]) {
			reply(state, joined)
		} else {
			reply(failure, cannotJoin)
		}
	}
	return true
}
