package deck

// Exposure says which network deckd listens on, besides loopback.
type Exposure string

// The exposures.
const (
	ExposeOff       Exposure = "off"
	ExposeLAN       Exposure = "lan"
	ExposeTailscale Exposure = "tailscale"
)

// Values lists every exposure.
func (Exposure) Values() []Exposure { return []Exposure{ExposeOff, ExposeLAN, ExposeTailscale} }

// Opening is a choice of exposure.
type Opening struct {
	Exposure Exposure `json:"exposure"`
	MDNS     bool     `json:"mdns,omitempty" doc:"Announce a name on the LAN."`
}

// Reach says how other devices get to deckd.
type Reach struct {
	Opening
	URL         string     `json:"url,omitempty" doc:"Where a phone finds deckd; absent if only this machine can."`
	URLs        []string   `json:"urls" doc:"Every name and address at which deckd itself serves TLS."`
	PublicURL   string     `json:"public_url,omitempty" doc:"The reverse proxy's."`
	PanelURL    string     `json:"panel_url,omitempty" doc:"Where panels present their certificates, while there is one."`
	Certificate string     `json:"certificate,omitempty" doc:"Whose it is: deckd, own or tailscale."`
	CA          *Authority `json:"ca,omitempty" doc:"Present if a device must trust deckd's own CA to use the URLs."`
	Loopback    bool       `json:"loopback" doc:"deckd runs with --loopback, and cannot be exposed."`
	Problem     string     `json:"problem,omitempty" doc:"What does not work now. deckd keeps trying."`
	Note        string     `json:"note,omitempty"`
}

// Authority is the certificate of deckd's own CA.
type Authority struct {
	Name        string   `json:"name"`
	URL         string   `json:"url" doc:"Downloads it, with no credential."`
	File        string   `json:"file"`
	Fingerprint string   `json:"fingerprint" doc:"SHA-256, as pairs of hex digits between colons."`
	Covers      []string `json:"covers" doc:"The only names and addresses that it can vouch for."`
}

// AuthorityPath is where deckd serves the certificate of its CA.
const AuthorityPath = "/deckd-ca.crt"

// Panel is a new device that is known by a client certificate.
type Panel struct {
	Device
	URL         string `json:"url"`
	Certificate string `json:"certificate" doc:"The panel's, as PEM."`
	CA          string `json:"ca" doc:"That of deckd's own CA, as PEM."`
	TrustCA     bool   `json:"trust_ca" doc:"The server's certificate is from that CA too."`
}
