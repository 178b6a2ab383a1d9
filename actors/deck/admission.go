package deck

import "time"

// The terms of a pairing.
const (
	PairingSeconds    = 120
	MaxPairingSeconds = 3600
	MaxPairingDevices = 20
	PairingTries      = 5 // the wrong code that closes it
)

// PairingTerms say whom a pairing lets in.
type PairingTerms struct {
	Name    string `json:"name,omitempty" doc:"By default a device is named for what it says it is."`
	Scope   Scope  `json:"scope,omitempty" doc:"act by default."`
	Devices int    `json:"devices,omitempty" doc:"1 by default, at most 20."`
	Seconds int    `json:"seconds,omitempty" doc:"120 by default, at most 3600."`
}

// Check refuses numbers that are out of range.
func (t PairingTerms) Check() error {
	if t.Devices < 1 || t.Devices > MaxPairingDevices {
		return Errorf(Invalid, "a pairing takes 1 to %d devices", MaxPairingDevices)
	}
	if t.Seconds < 1 || t.Seconds > MaxPairingSeconds {
		return Errorf(Invalid, "a pairing lasts 1 to %d seconds", MaxPairingSeconds)
	}
	return nil
}

// PairingState says whether a pairing takes its code, or why not.
type PairingState string

// The states of a pairing.
const (
	PairingOpen    PairingState = "open"
	PairingDone    PairingState = "done"
	PairingExpired PairingState = "expired"
	PairingGuessed PairingState = "guessed" // too many wrong codes
	PairingClosed  PairingState = "closed"
)

// Values lists every state of a pairing.
func (PairingState) Values() []PairingState {
	return []PairingState{PairingOpen, PairingDone, PairingExpired, PairingGuessed, PairingClosed}
}

// Pairing is a short time in which a six-digit code admits devices.
type Pairing struct {
	ID string `json:"id"`
	PairingTerms
	Code      string           `json:"code"`
	URL       string           `json:"url" doc:"Where the code is typed."`
	Link      string           `json:"link" doc:"The URL with the code, for a QR code."`
	Exposed   bool             `json:"exposed" doc:"Another machine can reach the URL."`
	CA        *Authority       `json:"ca,omitempty" doc:"Present if a device must trust deckd's own CA first."`
	ExpiresAt time.Time        `json:"expires_at"`
	State     PairingState     `json:"state"`
	Attempts  []PairingAttempt `json:"attempts"`
}

// Paired counts the devices that it has admitted.
func (p Pairing) Paired() (count int) {
	for _, attempt := range p.Attempts {
		if attempt.Device != "" {
			count++
		}
	}
	return count
}

// PairingAttempt is one code that was presented.
type PairingAttempt struct {
	At      time.Time `json:"at"`
	Address string    `json:"address"`
	Device  string    `json:"device,omitempty" doc:"The name of the device that it admitted; absent for a wrong code."`
}

// Applicant is a browser that shows a code and waits.
type Applicant struct {
	Code      string    `json:"code"`
	Name      string    `json:"name" doc:"What it says it is."`
	Address   string    `json:"address"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Application is what only the applicant itself is told.
type Application struct {
	Applicant
	Admission
	Token    string `json:"token" doc:"Works once the code has been admitted."`
	Password bool   `json:"password" doc:"A password is another way in."`
}

// Admission says whether an applicant is in.
type Admission struct {
	Admitted bool `json:"admitted"`
}

// PasswordStatus describes the password, if there is one.
type PasswordStatus struct {
	Set   bool      `json:"set"`
	Scope Scope     `json:"scope,omitempty" doc:"What it grants."`
	SetBy string    `json:"set_by,omitempty"`
	SetAt time.Time `json:"set_at,omitzero"`
}
