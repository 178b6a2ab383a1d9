package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/files"
	"deckd/api/ops"
)

// mediaPolicy holds where a file is opened by its URL: it gets no origin, runs no script and loads nothing.
const mediaPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'; frame-ancestors 'none'"

func (r *run) routeFiles() {
	handle(r, ops.StartUpload, func(c *call, in ops.NewUpload) (deck.Upload, error) {
		c.detail = fmt.Sprintf("%s, %d bytes", deck.Line(in.Name, deck.NameLimit), in.Size)
		record, err := r.Chats.Record(c.ctx, in.ID)
		if err != nil {
			return deck.Upload{}, err
		}
		return r.Files.Start(record, in.Name, in.Size)
	})
	handle(r, ops.SendUpload, func(_ *call, in ops.UploadPart) (deck.Upload, error) {
		return r.Files.Write(in.Upload, in.Offset, in.Bytes)
	})
	handle(r, ops.MediaTicket, func(c *call, in ops.MediaRef) (deck.MediaTicket, error) {
		file, err := r.openMedia(c, in)
		if err != nil {
			return deck.MediaTicket{}, err
		}
		defer file.Close()
		if c.conn.hub != nil { // It issues the ticket itself.
			return deck.MediaTicket{}, nil
		}
		return r.Gate.CreatePass(c.grant, mediaSubject(in))
	})
	download(r, ops.GetMedia, r.getMedia)
	download(r, ops.ExportMarkdown, func(reply *fiber.Ctx, c *call, in ops.SessionRef) error {
		document, err := r.Chats.Markdown(c.ctx, in.ID)
		if err != nil {
			return err
		}
		reply.Set(fiber.HeaderContentDisposition, `attachment; filename="conversation.md"`)
		reply.Set(fiber.HeaderContentType, "text/markdown; charset=utf-8")
		return reply.SendStream(whileGranted{io.NopCloser(document), c.grant})
	})
}

// download adds an operation that only reads, and writes its own reply.
func download[In any](r *run, op ops.Op[In, ops.Download], serve func(*fiber.Ctx, *call, In) error) {
	r.register(op.Spec, func(c *fiber.Ctx, grant access.Grant) error {
		ctx, cancel := r.lifetime(c, op.Spec, grant)
		defer cancel()
		var in In
		if err := bind(c, op.Spec, &in); err != nil {
			return err
		}
		return serve(c, &call{ctx: ctx, conn: connOf(c), grant: grant}, in)
	})
}

func mediaSubject(media ops.MediaRef) string { return deck.Digest(media.ID, media.Path) }

// mediaGrant checks the ticket of a fetch.
func (r *run) mediaGrant(c *fiber.Ctx) (access.Grant, error) {
	var in ops.MediaRequest
	if err := bind(c, ops.GetMedia.Spec, &in); err != nil {
		return access.Grant{}, err
	}
	return r.Gate.CheckPass(in.Ticket, mediaSubject(in.MediaRef))
}

func (r *run) openMedia(c *call, in ops.MediaRef) (files.File, error) {
	// A conversation's folder may be a whole home, with its photos.
	if !c.grant.Scope.Includes(deck.ScopeAct) && !r.Files.Shown(in.Path) {
		return files.File{}, deck.Errorf(deck.NotFound, "this device sees only the files that a conversation shows; if it shows this one, load it again")
	}
	record, err := r.Chats.Record(c.ctx, in.ID)
	if err != nil {
		return files.File{}, err
	}
	if c.conn.hub != nil {
		record.Settings.Folders = sharedFolders(c.conn.hub.Terms, record.Settings.Folders)
	}
	return r.Files.Open(record, in.Path)
}

func (r *run) getMedia(reply *fiber.Ctx, c *call, in ops.MediaRequest) error {
	file, err := r.openMedia(c, in.MediaRef)
	if err != nil {
		return err
	}
	first, last := 0, int(file.Size)-1
	// Several ranges get the whole file, as HTTP allows.
	if wanted := reply.Get(fiber.HeaderRange); wanted != "" && !strings.Contains(wanted, ",") {
		if first, last, err = fasthttp.ParseByteRange([]byte(wanted), int(file.Size)); err != nil || last < first {
			_ = file.Close()
			reply.Set(fiber.HeaderContentRange, fmt.Sprintf("bytes */%d", file.Size))
			return reply.Status(http.StatusRequestedRangeNotSatisfiable).JSON(deck.Errorf(deck.Invalid, "the file has %d bytes, and no such range", file.Size))
		}
		reply.Status(http.StatusPartialContent).Set(fiber.HeaderContentRange, fmt.Sprintf("bytes %d-%d/%d", first, last, file.Size))
	}
	reply.Set(fiber.HeaderContentType, file.Type())
	reply.Set(fiber.HeaderAcceptRanges, "bytes")
	reply.Set(fiber.HeaderContentSecurityPolicy, mediaPolicy)
	if file.Type() == files.SVG {
		reply.Set(fiber.HeaderContentDisposition, `attachment; filename="drawing.svg"`)
	}
	if in.Ticket != "" { // Its URL changes with the ticket, and scrolling back need not fetch it again.
		reply.Set(fiber.HeaderCacheControl, "private, max-age=600")
	}
	length := last - first + 1
	part := struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, int64(first), int64(length)), file}
	return reply.SendStream(whileGranted{part, c.grant}, length)
}

// takeImages checks the images of a message.
func (r *run) takeImages(c *call, in ops.ChatMessage, local bool) ([]string, error) {
	if err := (&deck.Message{Text: in.Text, Images: in.Images}).Check(); err != nil || len(in.Images) == 0 {
		return nil, err
	}
	record, err := r.Chats.Record(c.ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return r.Files.TakeImages(record, in.Images, local)
}
