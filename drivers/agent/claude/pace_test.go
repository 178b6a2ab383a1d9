package claude

import (
	"fmt"
	"testing"
	"time"
)

func TestMessagesStayInsideTheInboxsLimits(t *testing.T) {
	var p pace
	now := time.Now()
	if p.admit(1, "go on", now) != nil || p.admit(2, "go on", now) != nil {
		t.Fatal("a first message must wait")
	}
	if p.admit(1, "go on", now.Add(30*time.Second)) == nil || p.admit(1, "go on", now.Add(repeatAfter)) != nil {
		t.Error("a repeat does not wait for exactly its window")
	}
	admitted := 0
	for i := range 600 {
		if p.admit(3, fmt.Sprint(i), now.Add(time.Duration(i)*100*time.Millisecond)) == nil {
			admitted++
		}
	}
	if admitted != 43 {
		t.Errorf("%d messages went in a minute, want the burst and one for each refill", admitted)
	}
}
