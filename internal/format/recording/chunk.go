// Package recording writes what happens in a room to a file, and plays,
// verifies and exports such files.
//
// A file is 12 bytes of signature and version, then chunks, only ever appended:
//
//	0  uint32  length of the payload
//	4  uint32  CRC-32C of the payload
//	8  int64   time of its first entry, in µs
//	16 int64   time of its last
//	24 uint32  flags: 1 marks a key, from which playing can start, and 2 a piece of a stored file
//	28 uint32  CRC-32C of the 28 bytes above
//	32         payload: a DEFLATE stream of one message of recording.proto
//
// Numbers are little-endian. There is no index and no trailer, so a file that was
// cut off anywhere is a recording of all its whole chunks.
package recording

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"google.golang.org/protobuf/proto"
)

const (
	signature     = "TANDEM\r\n"
	formatVersion = 1
	preambleSize  = len(signature) + 4
	chunkHeadSize = 32
	// maxChunkBytes bounds a payload, packed or not.
	maxChunkBytes     = 64 << 20
	keyFlag, fileFlag = 1, 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// chunk is where a chunk lies, and what its head says.
type chunk struct {
	offset      int64
	length, sum uint32
	from, to    int64
	key, piece  bool
	// follows says that nothing is lost between the last chunk of entries and this one.
	follows bool
}

func preamble() []byte { return binary.LittleEndian.AppendUint32([]byte(signature), formatVersion) }

// packer frames messages as chunks. It is reused because a compressor is large.
type packer struct {
	buffer     bytes.Buffer
	compressor *flate.Writer
}

// pack returns a chunk's bytes, which are valid until the next call.
func (p *packer) pack(message proto.Message, from, to int64, flags uint32) ([]byte, error) {
	plain, err := proto.Marshal(message)
	if err != nil {
		return nil, err
	}
	if len(plain) > maxChunkBytes/2 {
		return nil, fmt.Errorf("a moment of it takes %d MiB, and the limit is %d", len(plain)>>20, maxChunkBytes>>21)
	}
	if p.compressor == nil {
		p.compressor, _ = flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	}
	p.buffer.Reset()
	p.buffer.Write(make([]byte, chunkHeadSize))
	p.compressor.Reset(&p.buffer)
	if _, err := p.compressor.Write(plain); err != nil {
		return nil, err
	}
	if err := p.compressor.Close(); err != nil {
		return nil, err
	}
	data, le := p.buffer.Bytes(), binary.LittleEndian
	le.PutUint32(data, uint32(len(data)-chunkHeadSize))
	le.PutUint32(data[4:], crc32.Checksum(data[chunkHeadSize:], castagnoli))
	le.PutUint64(data[8:], uint64(from))
	le.PutUint64(data[16:], uint64(to))
	le.PutUint32(data[24:], flags)
	le.PutUint32(data[28:], crc32.Checksum(data[:28], castagnoli))
	return data, nil
}

// parseHead returns false unless data starts with a sound head.
func parseHead(data []byte, offset int64) (chunk, bool) {
	le := binary.LittleEndian
	if len(data) < chunkHeadSize || le.Uint32(data) > maxChunkBytes || le.Uint32(data[28:]) != crc32.Checksum(data[:28], castagnoli) {
		return chunk{}, false
	}
	c := chunk{offset: offset, length: le.Uint32(data), sum: le.Uint32(data[4:]), from: int64(le.Uint64(data[8:])), to: int64(le.Uint64(data[16:]))}
	c.key, c.piece = le.Uint32(data[24:])&keyFlag != 0, le.Uint32(data[24:])&fileFlag != 0
	return c, 0 <= c.from && c.from <= c.to && c.to <= longest.Microseconds()
}

func (c chunk) end() int64 { return c.offset + chunkHeadSize + int64(c.length) }

func (c chunk) read(file io.ReaderAt, into proto.Message) error {
	packed := make([]byte, c.length)
	if _, err := file.ReadAt(packed, c.offset+chunkHeadSize); err != nil {
		return err
	}
	if crc32.Checksum(packed, castagnoli) != c.sum {
		return errors.New("its checksum is wrong")
	}
	plain, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxChunkBytes))
	if err != nil {
		return err
	}
	return proto.Unmarshal(plain, into)
}
