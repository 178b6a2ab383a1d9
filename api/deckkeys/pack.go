package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"debug/macho"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckd/drivers/device/streamdeck"
	"deckd/drivers/device/ulanzi"
)

// pack writes both plugins into a folder, as archives that their apps install.
func pack(folder, version, windows string, mac []string) error {
	version = cmp.Or(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(version), "0.0.0")
	files := icons()
	var err, macErr error
	files["deckkeys.exe"], err = os.ReadFile(windows)
	files["deckkeys"], macErr = universal(mac)
	if err = errors.Join(err, macErr, os.MkdirAll(folder, 0o750)); err != nil {
		return err
	}
	err = archive(filepath.Join(folder, streamdeck.UUID+".streamDeckPlugin"), streamdeck.UUID+".sdPlugin", files, streamdeck.Documents(version))
	files[ulanzi.StarterName] = ulanzi.Starter
	return errors.Join(err, archive(filepath.Join(folder, ulanzi.Folder+".zip"), ulanzi.Folder, files, ulanzi.Documents(version)))
}

// archive is used in place of Elgato's packer, which drops the programs' execute bit.
func archive(path, root string, files map[string][]byte, documents map[string]any) (err error) {
	files = maps.Clone(files)
	for name, document := range documents {
		if files[name], err = json.MarshalIndent(document, "", "  "); err != nil {
			return err
		}
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header, mode := &zip.FileHeader{Name: root + "/" + name, Method: zip.Deflate, Modified: time.Now()}, fs.FileMode(0o644)
		if strings.HasPrefix(name, "deckkeys") {
			mode = 0o755
		}
		header.SetMode(mode)
		file, err := writer.CreateHeader(header)
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	fmt.Println(path)
	return os.WriteFile(path, packed.Bytes(), 0o644) //nolint:gosec // It is for others to install.
}

// universal joins a program's builds for several Macs into one file, since a manifest names only one.
func universal(paths []string) ([]byte, error) {
	if len(paths) == 1 {
		return os.ReadFile(paths[0])
	}
	const pageBits = 14
	header, joined := []uint32{macho.MagicFat, uint32(len(paths))}, make([]byte, 1) //nolint:gosec // Sizes are far below 4 GiB.
	for _, path := range paths {
		program, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := macho.NewFile(bytes.NewReader(program))
		if err != nil {
			return nil, fmt.Errorf("%s is no program for macOS: %w", path, err)
		}
		joined = append(joined, make([]byte, -len(joined)&(1<<pageBits-1))...)
		header = append(header, uint32(file.Cpu), file.SubCpu, uint32(len(joined)), uint32(len(program)), pageBits) //nolint:gosec // As above.
		joined = append(joined, program...)
	}
	_, err := binary.Encode(joined, binary.BigEndian, header)
	return joined, err
}
