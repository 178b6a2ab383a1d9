package deck

const (
	// MaxFirmwareBytes is more than an update slot of a 16 MB ESP32 holds.
	MaxFirmwareBytes = 8 << 20
	// BoardSubject stands before the device's id in the name of a board's certificate.
	BoardSubject = "deckd board "
	// WifiAddress stands before the address that a board without a cable was adopted from.
	WifiAddress = "wifi:"
	// CertificateNote holds the serial of a board's certificate.
	CertificateNote = "cert_serial"
)

// WifiSettings are passed on to a board, and kept nowhere else.
type WifiSettings struct {
	SSID     string `json:"ssid,omitempty" doc:"The network's name, at most 32 bytes."`
	Password string `json:"password,omitempty" doc:"At most 64 bytes; none for an open network."`
	Forget   bool   `json:"forget,omitempty" doc:"Have the board drop its network instead."`
}

// WifiOutcome is what a board made of its settings.
type WifiOutcome struct {
	Improv    bool   `json:"improv" doc:"They went by Improv, and not by Deck Link."`
	IP        string `json:"ip,omitempty" doc:"Its address on the network, if it told."`
	Certified bool   `json:"certified" doc:"It has a certificate, without which it cannot call deckd."`
}

// BoardCredential is all that a board needs to call deckd. The certificates are in DER.
type BoardCredential struct {
	Certificate, CA []byte
	Serial          string
	Hosts           []string
	Port            uint16
	// Fingerprint is the SHA-256 of the certificate that deckd now shows at its first address.
	Fingerprint []byte
}

// Firmware describes an image.
type Firmware struct {
	Version string `json:"version" doc:"What the board will report once it runs the image; at most 23 letters, digits and . _ + -"`
	Board   string `json:"board,omitempty" doc:"The kind of board that it was built for; by default the type that the board reports."`
	Size    int64  `json:"size" doc:"In bytes; at most 8 MiB."`
	SHA256  string `json:"sha256" doc:"In hex."`
}

// UpdateState says how far a board's update is.
type UpdateState string

// The states of an update. The last four are final.
const (
	UpdateUploading   UpdateState = "uploading"
	UpdateOffered     UpdateState = "offered"
	UpdateDownloading UpdateState = "downloading"
	UpdateVerifying   UpdateState = "verifying"
	UpdateRestarting  UpdateState = "restarting"
	UpdateDone        UpdateState = "done"
	UpdateFailed      UpdateState = "failed"
	UpdateRefused     UpdateState = "refused"
	UpdateRolledBack  UpdateState = "rolled_back"
)

// Values lists every state of an update.
func (UpdateState) Values() []UpdateState {
	return []UpdateState{UpdateUploading, UpdateOffered, UpdateDownloading, UpdateVerifying, UpdateRestarting, UpdateDone, UpdateFailed, UpdateRefused, UpdateRolledBack}
}

// Final reports whether nothing more will come of the update.
func (s UpdateState) Final() bool {
	return s == UpdateDone || s == UpdateFailed || s == UpdateRefused || s == UpdateRolledBack
}

// BoardUpdate is an image on its way to a board.
type BoardUpdate struct {
	ID string `json:"id"`
	Firmware
	State    UpdateState `json:"state"`
	Received int64       `json:"received" doc:"The bytes that deckd has."`
	Percent  int         `json:"percent" doc:"How much the board has written."`
	Error    string      `json:"error,omitempty"`
}
