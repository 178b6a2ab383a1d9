package supervisors

import "deckd/actors/files"

func (d *daemon) wireFiles(storage *layer) {
	kept := files.New(d.settings.Paths.Uploads(), d.settings.Retention)
	d.api.Files, d.chats.Dress, d.chats.MakeUploads = kept, kept.Dress, kept.MakeFolder
	storage.add("uploads", nil, kept.Serve)
}
