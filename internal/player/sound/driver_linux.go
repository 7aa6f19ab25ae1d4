package sound

import (
	"io"
	"sync"

	"github.com/jfreymuth/pulse/proto"
)

// pulseDriver plays through PulseAudio or PipeWire, which oto could connect to only once.
// A computer that has neither gets oto's ALSA.
type pulseDriver struct {
	// answered keeps us off ALSA while the server restarts, when we might take the sound card from it.
	answered bool
}

func systemDriver() driver  { return new(pulseDriver) }
func speakersPresent() bool { return true }

func (*pulseDriver) present() bool { return true }

// play speaks the protocol itself: the library's streams can hang or panic if the server goes as they start or stop.
func (d *pulseDriver) play(from *speakers) (stop func(), err error) {
	server, socket, err := proto.Connect("")
	if err != nil && !d.answered {
		return otoDriver{}.play(from)
	} else if err != nil {
		return nil, err
	}
	d.answered = true
	const frame, buffer = 4, uint32(2 * blockSamples * int(deviceBuffer/block)) // in bytes
	var (
		filling sync.Mutex
		pcm     [2 * buffer]byte
	)
	fill := func(stream, length uint32) {
		filling.Lock()
		defer filling.Unlock()
		for length >= frame {
			n, _ := io.ReadFull(from, pcm[:min(length/frame*frame, 2*buffer)])
			_ = server.Send(stream, pcm[:n]) // A server that has gone asks for no more, which is noticed.
			length -= uint32(n)
		}
	}
	server.Callback = func(message any) {
		if wanted, ok := message.(*proto.Request); ok {
			fill(wanted.StreamIndex, wanted.Length)
		}
	}
	name := proto.PropListString("Tandem")
	var stream proto.CreatePlaybackStreamReply
	if err = server.Request(&proto.SetClientName{Props: proto.PropList{"application.name": name}}, new(proto.SetClientNameReply)); err == nil {
		err = server.Request(&proto.CreatePlaybackStream{
			SampleSpec: proto.SampleSpec{Format: proto.FormatInt16LE, Channels: 2, Rate: Rate},
			ChannelMap: proto.ChannelMap{proto.ChannelLeft, proto.ChannelRight}, ChannelVolumes: proto.ChannelVolumes{proto.VolumeNorm, proto.VolumeNorm},
			SinkIndex: proto.Undefined, Properties: proto.PropList{"media.name": name}, AdjustLatency: true,
			BufferTargetLength: buffer, BufferMaxLength: 2 * buffer, BufferPrebufferLength: proto.Undefined, BufferMinimumRequest: proto.Undefined,
		}, &stream)
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	fill(stream.StreamIndex, stream.Missing)
	return func() { socket.Close() }, nil
}
