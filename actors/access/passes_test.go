package access

import (
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

func TestAPassWorksUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := new(Gate)
		pass, _ := gate.CreatePass(Grant{Principal: deck.Principal{Device: "phone"}}, "a.png")
		for _, works := range []bool{true, true, false} {
			if _, err := gate.CheckPass(pass.Ticket, "a.png"); (err == nil) != works {
				t.Errorf("at %s it gave %v", time.Now(), err)
			}
			time.Sleep(passLife/2 + time.Second)
		}
	})
}
