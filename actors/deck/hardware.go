package deck

import "time"

// Hardware is what deckd keeps of a device that it drives.
type Hardware struct {
	Address string `json:"address" doc:"A port, a host, a Bluetooth address or a serial number, by its kind."`
	HardwareSettings
	Identity string `json:"identity,omitempty" doc:"What the board last said it is."`
	Admitted string `json:"admitted,omitempty" doc:"The identity that was admitted. Any other board at the address only views."`
	// Notes are never changed in place.
	Notes map[string]string `json:"notes,omitempty" doc:"What its driver remembers."`
}

// HardwareSettings are a person's choices. A zero leaves it to the driver.
type HardwareSettings struct {
	Baud        int         `json:"baud,omitempty"`
	Brightness  int         `json:"brightness,omitempty" doc:"1 to 100."`
	Orientation Orientation `json:"orientation,omitempty"`
}

// Orientation says how a board's screen stands.
type Orientation string

// The orientations.
const (
	AutoOrientation Orientation = "auto"
	Portrait        Orientation = "portrait"
	Landscape       Orientation = "landscape"
)

// Values lists every orientation.
func (Orientation) Values() []Orientation { return []Orientation{AutoOrientation, Portrait, Landscape} }

// LinkState says how deckd's link to a device stands.
type LinkState string

// The states of a link.
const (
	LinkWaiting  LinkState = "waiting" // for the device to answer or to call
	LinkUp       LinkState = "up"
	LinkDown     LinkState = "down"     // and tried again later
	LinkReleased LinkState = "released" // for another program, such as a flasher
	LinkOff      LinkState = "off"      // by --local or --loopback
)

// Values lists every state of a link.
func (LinkState) Values() []LinkState {
	return []LinkState{LinkWaiting, LinkUp, LinkDown, LinkReleased, LinkOff}
}

// Peer is what a device says of itself when its link comes up.
type Peer struct {
	Identity string `json:"identity,omitempty"`
	Model    string `json:"model,omitempty"`
	Firmware string `json:"firmware,omitempty"`
	Via      string `json:"via,omitempty" doc:"The port or address that the link runs over."`
	Input    bool   `json:"input,omitempty" doc:"It has keys or a knob, so that admitting it lets it answer."`
}

// LinkHealth is how a device's link has fared since deckd started.
type LinkHealth struct {
	State LinkState `json:"state"`
	Since time.Time `json:"since"`
	Peer
	Error     string    `json:"error,omitempty" doc:"Why it is not up."`
	Note      string    `json:"note,omitempty" doc:"The latest news, such as a refused press or how far an update is."`
	RetryAt   time.Time `json:"retry_at,omitzero"`
	Drops     int       `json:"drops" doc:"How often it went down after being up."`
	Frames    int64     `json:"frames" doc:"Pictures or updates sent."`
	Discarded int64     `json:"discarded" doc:"Damaged or surplus input that was ignored."`
	ShownAt   time.Time `json:"shown_at,omitzero"`
}

// FoundDevice is one result of a scan.
type FoundDevice struct {
	Kind    DeviceKind `json:"kind"`
	Address string     `json:"address"`
	Label   string     `json:"label,omitempty"`
	Added   string     `json:"added,omitempty" doc:"The name of the device that has this address."`
}

// AddedDevice is new hardware.
type AddedDevice struct {
	Device
	Token string `json:"token,omitempty" doc:"For a kind that fetches by itself. It is shown only this once."`
}
