package sessions

import (
	"fmt"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
)

// ReportSent prints where a message stands, and fails if it will not arrive.
func ReportSent(env *cli.Env, message deck.Message, asJSON bool) error {
	if err := (&sendOptions{Env: env, json: asJSON}).print(message); err != nil {
		return err
	}
	if message.Status.Settled() && message.Status != deck.MessageDelivered {
		return fmt.Errorf("message %s is %s", message.ID, message.Status)
	}
	return nil
}
