// Package asset converts the files that people add to a room into the one checked form that every player draws, and reads that form.
package asset

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Asset is a converted file.
type Asset struct {
	// Add lacks only where it goes.
	Add *pb.Add
	// File describes it, and has its warnings.
	File *pb.File
	// Blobs are all that a room must store first. The last is the File.
	Blobs [][]byte
}

// Source has a room's stored files: a client, a recording or a bridge.
type Source interface {
	// Fetch returns the file that has a digest. It calls progress, unless that is nil, with the bytes so far.
	Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) ([]byte, error)
}

// ReadFile reads what an item names.
func ReadFile(data []byte) (*pb.File, error) {
	file := new(pb.File)
	if err := proto.Unmarshal(data, file); err != nil {
		return nil, fmt.Errorf("the description of a file is damaged: %w", err)
	}
	return file, nil
}

// Blobs lists the other stored files that a file needs.
func Blobs(file *pb.File) (blobs []*pb.Blob) {
	for _, original := range file.GetOriginals() {
		blobs = append(blobs, original.GetBlob())
	}
	if file.GetGeometry() != nil {
		blobs = append(blobs, file.GetGeometry())
	}
	for _, sheets := range [][]*pb.Sheet{file.GetTextures(), file.GetPages()} {
		for _, sheet := range sheets {
			blobs = append(blobs, sheet.GetBlob())
		}
	}
	return blobs
}
