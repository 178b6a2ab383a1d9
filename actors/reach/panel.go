package reach

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"

	"deckd/actors/deck"
)

const leastRSABits = 2048

// AddPanel opens the panels' port, has admit make the device, and certifies its key.
func (r *Reach) AddPanel(ctx context.Context, publicKeyPEM string, admit func() (deck.Device, error)) (deck.Panel, error) {
	key, err := parsePublicKey(publicKeyPEM)
	if err != nil {
		return deck.Panel{}, err
	}
	r.addingPanels.Add(1)
	defer r.Review() // It closes the port again if no panel came of this.
	defer r.addingPanels.Add(-1)
	r.repair(ctx)
	state := r.State()
	switch {
	case state.Exposure == deck.ExposeOff:
		return deck.Panel{}, deck.Errorf(deck.Conflict, "a panel connects to deckd's own TLS port; run `deckctl expose lan` or `deckctl expose tailscale` first")
	case state.PanelURL == "":
		return deck.Panel{}, deck.Errorf(deck.Conflict, "the port for panels is not open: %s", state.Problem)
	}
	device, err := admit()
	if err != nil {
		return deck.Panel{}, err
	}
	certificate, err := r.Authority.Client(device, key)
	return deck.Panel{
		Device: device, URL: state.PanelURL, Certificate: string(certificate), CA: string(r.AuthorityPEM()), TrustCA: state.CA != nil,
	}, err
}

func parsePublicKey(text string) (key any, err error) {
	if block, _ := pem.Decode([]byte(text)); block != nil {
		key, _ = x509.ParsePKIXPublicKey(block.Bytes) // One message serves for every fault.
	}
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		if key.Params().BitSize >= 256 {
			return key, nil
		}
	case ed25519.PublicKey:
		return key, nil
	case *rsa.PublicKey:
		if key.N.BitLen() >= leastRSABits {
			return key, nil
		}
	}
	return nil, deck.Errorf(deck.Invalid, "public_key must be a PUBLIC KEY in PEM: ECDSA of 256 bits or more, Ed25519, or RSA of %d or more", leastRSABits)
}
