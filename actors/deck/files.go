package deck

import "time"

// Limits on what is given to a conversation.
const (
	MaxUploadBytes = 100 << 20
	// MaxPartBytes is what one call carries of an upload.
	MaxPartBytes = 512 << 10
	// MaxImageBytes is the strictest provider's limit, which is 5 MiB after base64.
	MaxImageBytes = 5 << 20 / 4 * 3
)

// Upload is a file on its way to a conversation.
type Upload struct {
	ID       string `json:"id"`
	Path     string `json:"path" doc:"Where it lies on deckd's machine once it is whole."`
	Size     int64  `json:"size"`
	Received int64  `json:"received" doc:"It is whole when this equals its size."`
	Image    bool   `json:"image,omitempty" doc:"It is whole, and sendChat takes it as an image."`
}

// MediaTicket lets a browser fetch one file without a header.
type MediaTicket struct {
	Ticket  string    `json:"ticket"`
	Expires time.Time `json:"expires"`
}
