//go:build full

package picture

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/drawlist/drawtest"
	"github.com/tandem-vr/tandem/scene/view"
)

// buffers puts each slice of numbers in base 64, as the field "buffer" of an object.
func buffers(value any) any {
	switch value := value.(type) {
	case Fields:
		for name, field := range value {
			value[name] = buffers(field)
		}
	case []any:
		for i, element := range value {
			value[i] = buffers(element)
		}
	case []byte, []uint32, []float32, []mgl32.Vec4:
		data, _ := binary.Append([]byte{}, binary.LittleEndian, value)
		return Fields{"buffer": data}
	}
	return value
}

const (
	// The page's own worker.js decodes, with no program to run.
	startScript = `(async () => {
		const {Renderer} = await import("/renderer.js"), self = {name: "helper"};
		new Function("self", "onmessage", await (await fetch("/worker.js")).text())(self);
		const canvas = Object.assign(document.createElement("canvas"), {width: %d, height: %d});
		const renderer = new Renderer(canvas.getContext("webgl2", {alpha: false}));
		for (const name of ["Noise", "Grain"]) renderer.setImage(name, {width: 1, height: 1, pixels: new Uint8Array(4).fill(128).buffer});
		Object.assign(window, {canvas, renderer, decode: self.tandem.decode});
	})()`
	takeScript = `(async () => {
		const picture = JSON.parse(%q, (_, value) => value?.buffer === undefined ? value ?? undefined : Uint8Array.from(atob(value.buffer), (c) => c.charCodeAt(0)).buffer);
		for (const {image} of picture.skins ?? []) if (image?.bitmap) image.bitmap = await decode(...image.bitmap);
		renderer.take(picture);
	})()`
	drawScript = `(() => {
		const {width, height} = canvas, focal = %v, projection = [2 * focal / width, 0, 0, 0, 0, 2 * focal / height, 0, 0, 0, 0, -1, -1, 0, 0, -0.1, 0];
		renderer.draw(null, [{place: [0, 0, 0, 0, 0, 0, 1], projection, viewport: {x: 0, y: 0, width, height}}]);
		const error = renderer.gl.getError();
		if (error) throw new Error("WebGL error " + error);
		return canvas.toDataURL().split(",")[1];
	})()`
)

// photographer returns a function that sends the page's renderer a scene until it lacks nothing, and returns its picture.
func photographer(t *testing.T, size image.Point) func(*view.Stage, []view.Instance, view.Pose) image.Image {
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir("../../../../assets/page/static")))
	files.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") })
	server := httptest.NewServer(files)
	t.Cleanup(server.Close)
	b := chromium.Start(t, chromium.Desk)
	b.Open(server.URL)
	b.Run(nil, fmt.Sprintf(startScript, size.X, size.Y))
	p := NewPacker(func(file []byte, size image.Point, premultiply bool) (any, error) {
		_, _, err := image.DecodeConfig(bytes.NewReader(file))
		return []any{file, size.X, size.Y, premultiply}, err
	})
	return func(stage *view.Stage, instances []view.Instance, head view.Pose) image.Image {
		from := drawlist.Camera{Pose: head}.Viewpoint(mgl32.Vec2{float32(size.X), float32(size.Y)})
		for first := true; first || p.store.Waiting(); first = false {
			scene := &sight.Scene{Stage: stage, Instances: instances, Origin: head}
			fields, err := p.Pack(scene, from, 400_000)
			if err != nil {
				t.Fatal(err)
			}
			p.Reflect(fields, scene, from, 50_000)
			message, _ := json.Marshal(buffers(fields))
			b.Run(nil, fmt.Sprintf(takeScript, message))
		}
		var file []byte
		b.Run(&file, fmt.Sprintf(drawScript, from.Focal))
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		return picture
	}
}

func TestFullMaterialsLookAsTheyShould(t *testing.T) {
	chart := drawtest.NewChart()
	chart.Check(t, "page", photographer(t, drawtest.ChartSize)(chart.Stage, chart.Instances, chart.Eye))
}
