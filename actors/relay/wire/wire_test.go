package wire

import (
	"net"
	"strings"
	"testing"
)

func TestAMessageOfCountlessObjectsIsRefusedUndecoded(t *testing.T) {
	many := strings.Repeat("{},", maxObjects)
	for line, refused := range map[string]bool{
		`{"sessions":[` + many + `{}]}`:                 true,
		`{"sessions":[{"title":"\\\"` + many + `\\"}]}`: false,
	} {
		ours, theirs := net.Pipe()
		go func() { _, _ = theirs.Write([]byte(line + "\n")) }()
		var batch Batch
		if _, err := NewFeed(ours).Read(&batch); (err != nil) != refused || (len(batch.Sessions) == 0) != refused {
			t.Errorf("%.30s: got %d sessions and %v", line, len(batch.Sessions), err)
		}
	}
}
