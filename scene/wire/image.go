package wire

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// widestImage bounds each side of an image that is read, in pixels.
const widestImage = 4096

// EncodeImage compresses rows of four bytes a pixel, which start stride bytes apart.
func EncodeImage(pixels []byte, stride, width, height int) *pb.Image {
	var packed bytes.Buffer
	// Neither this level nor a write to memory can fail.
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	for y := range height {
		_, _ = w.Write(pixels[y*stride:][:4*width])
	}
	_ = w.Close()
	return &pb.Image{Width: uint32(width), Height: uint32(height), Pixels: packed.Bytes()}
}

// DecodeImage returns an image's rows, four bytes a pixel, with no gaps.
func DecodeImage(image *pb.Image) ([]byte, error) {
	width, height := image.GetWidth(), image.GetHeight()
	if width == 0 || height == 0 || width > widestImage || height > widestImage {
		return nil, fmt.Errorf("an image is %d by %d pixels; each side must be from 1 to %d", width, height, widestImage)
	}
	r, err := zlib.NewReader(bytes.NewReader(image.GetPixels()))
	if err != nil {
		return nil, fmt.Errorf("an image is damaged: %w", err)
	}
	size := 4 * int64(width) * int64(height)
	pixels, err := io.ReadAll(io.LimitReader(r, size+1))
	if err != nil {
		return nil, fmt.Errorf("an image is damaged: %w", err)
	}
	if int64(len(pixels)) != size {
		return nil, fmt.Errorf("an image does not hold its %d by %d pixels", width, height)
	}
	return pixels, nil
}
