package modelfile

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

// format is one that people bring and Tandem does not read. Its marks, which are parted by bars, are first bytes. In those a ? is any byte.
type format struct{ kind, extensions, marks, advice string }

const exportMesh, exportPDF, exportPicture = "export it as GLB, OBJ or STL", "export it as PDF", "export it as PNG or JPEG"

var unreadable = []format{
	{"a STEP file", ".step .stp", "ISO-10303-21", exportMesh},
	{"an IGES file", ".iges .igs", "", exportMesh},
	{"an FBX file", ".fbx", "Kaydara FBX Binary|; FBX ", "export it as GLB"},
	{"a Blender file", ".blend", "BLENDER", "export it as GLB"},
	{"a Draco file", ".drc", "DRACO", "export it as GLB without Draco compression"},
	{"a CAD program's own file", ".sldprt .sldasm .ipt .iam .f3d .catpart .catproduct .prt .x_t .3dm .skp .dwg .dxf .fcstd", "", exportMesh},
	{"a model in another format", ".3mf .dae .ply .3ds .usd .usdz .usda .usdc", "ply\n|ply\r|PXR-USDC|#usda ", exportMesh},
	{"a PowerPoint file", ".pptx .ppt .ppsx", "", exportPDF},
	{"a Word file", ".docx .doc .rtf", `{\rtf`, exportPDF},
	{"an office document", ".odp .key .pages .odt .ods .xlsx .xls", "", exportPDF},
	{"a HEIC picture", ".heic .heif", "????ftyphei|????ftypmif1", exportPicture},
	{"an AVIF picture", ".avif", "????ftypavi", exportPicture},
	{"a WebP picture", ".webp", "RIFF????WEBP", exportPicture},
	{"an SVG drawing", ".svg .svgz", "<svg", "export it as PNG or PDF"},
	{"a picture in another format", ".gif .bmp .tif .tiff .tga .psd .jxl .dng .cr2 .cr3 .nef .arw", "GIF8|II*\x00|MM\x00*|8BPS", exportPicture},
	{"a sound file", ".mp3 .wav .m4a .ogg .flac", "RIFF????WAVE|????ftypM4A|fLaC", "add a model, a picture or a PDF"},
	{"a video", ".mp4 .mov .m4v .webm .mkv .avi .wmv", "????ftyp|\x1a\x45\xdf\xa3|RIFF????AVI ", "save a frame of it as PNG or JPEG"},
	{"an archive that is not a zip", ".7z .rar .tar .gz .tgz", "7z\xbc\xaf|Rar!\x1a", "unpack it, and add the files in it"},
}

// officeFiles are in the zips that are really something else, with its extension.
var officeFiles = map[string]string{"ppt/presentation.xml": ".pptx", "word/document.xml": ".docx", "xl/workbook.xml": ".xlsx", "3D/3dmodel.model": ".3mf"}

// Unreadable returns an error that names the format and what to export instead, if this is one that Tandem does not read.
func Unreadable(name string, data []byte) error {
	if f := formatOf(name, data); f != nil && !isGLTF(data) && !isSTL(data) {
		return f.refuse(name)
	}
	return nil
}

func (f *format) refuse(name string) error {
	return fmt.Errorf("%s is %s, which Tandem cannot read; %s", name, f.kind, f.advice)
}

// formatOf goes by the first bytes, and then by the name. It returns nil for any other format.
func formatOf(name string, data []byte) *format {
	at := slices.IndexFunc(unreadable, func(f format) bool {
		return slices.ContainsFunc(strings.Split(f.marks, "|"), func(mark string) bool { return begins(data, mark) })
	})
	if start := data[:min(len(data), 1024)]; at < 0 && bytes.HasPrefix(start, []byte("<?xml")) && bytes.Contains(start, []byte("<svg")) {
		name = ".svg"
	}
	if at < 0 {
		at = slices.IndexFunc(unreadable, func(f format) bool {
			return slices.Contains(strings.Fields(f.extensions), strings.ToLower(path.Ext(name)))
		})
	}
	if at < 0 {
		return nil
	}
	return &unreadable[at]
}

func begins(data []byte, mark string) bool {
	for i := range len(mark) {
		if i >= len(data) || mark[i] != '?' && mark[i] != data[i] {
			return false
		}
	}
	return mark != ""
}
