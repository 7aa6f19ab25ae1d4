package main

import (
	"bytes"
	"encoding/binary"
	"image/png"

	"github.com/tandem-vr/tandem/internal/app"
)

func iconPNG(size int) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, app.Icon(size)) // a buffer takes any image that has a size
	return out.Bytes()
}

// iconICNS is Apple's icon file: nested chunks, each a type and a length that counts its own header.
func iconICNS() []byte {
	chunk := func(kind string, body []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(body))), body...)
	}
	return chunk("icns", bytes.Join([][]byte{
		chunk("ic11", iconPNG(32)), chunk("ic12", iconPNG(64)), chunk("ic07", iconPNG(128)),
		chunk("ic08", iconPNG(256)), chunk("ic09", iconPNG(512)),
	}, nil))
}
