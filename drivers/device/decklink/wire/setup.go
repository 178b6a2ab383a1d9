package wire

// CertRequest asks for a certificate for a key that the board has made.
type CertRequest struct {
	CSR []byte `link:"1 csr"`
}

// CertIssued is a board's certificate, and where to use it.
type CertIssued struct {
	Cert              []byte   `link:"1 cert"`
	CA                []byte   `link:"2 ca"`
	Hosts             []string `link:"3 hosts 4"`
	Port              uint32   `link:"4 port"`
	ServerFingerprint []byte   `link:"5 serverFingerprint"`
	DeviceName        string   `link:"6 deviceName 39"`
	CertSerial        string   `link:"7 certSerial 39"`
}

// CertPart carries a piece of a CertIssued that is larger than the board's frames.
type CertPart struct {
	Cert []byte `link:"1 cert"`
	CA   []byte `link:"2 ca"`
}

// WifiConfig is a network for the board to keep.
type WifiConfig struct {
	SSID     string `link:"1 ssid 32"`
	Password string `link:"2 password 64"`
	Forget   bool   `link:"3 forget"`
}

// NetStatus says how a board is connected.
type NetStatus struct {
	Transport Transport `link:"1 transport"`
	Wifi      WifiState `link:"2 wifi"`
	SSID      string    `link:"3 ssid 32"`
	IP        string    `link:"4 ip 39"`
	RSSI      int32     `link:"5 rssi"`
	HasCert   bool      `link:"6 hasCert"`
}

// FirmwareOffer names an image for the board to download.
type FirmwareOffer struct {
	Board   string `link:"1 board 31"`
	Version string `link:"2 version 23"`
	Size    uint64 `link:"3 size"`
	SHA256  []byte `link:"4 sha256"`
	Path    string `link:"5 path 95"`
}

// FirmwareStatus says how an update goes.
type FirmwareStatus struct {
	State   FirmwareState `link:"1 state"`
	Percent uint32        `link:"2 percent"`
	Error   string        `link:"3 error 95"`
}

// ScreenConfig turns a board's screen: 0 leaves it to the board, 1 is portrait and 2 landscape.
type ScreenConfig struct {
	Orientation uint32 `link:"1 orientation"`
}
