package sheet

import (
	"encoding/binary"
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// profile turns a picture's levels into linear light, and that into sRGB's primaries.
type profile struct {
	light  [256]float32
	matrix mgl32.Mat3
}

// sRGBPrimaries are its red, green and blue in XYZ, under the D50 white that profiles use.
var sRGBPrimaries = mgl32.Mat3{0.4361, 0.2225, 0.0139, 0.3851, 0.7169, 0.0971, 0.1431, 0.0606, 0.7141}

func sRGB() *profile {
	p := &profile{matrix: mgl32.Ident3()}
	for i := range p.light {
		p.light[i] = float32(linear(float64(i) / 255))
	}
	return p
}

func linear(level float64) float64 {
	if level <= 0.04045 {
		return level / 12.92
	}
	return math.Pow((level+0.055)/1.055, 2.4)
}

// readProfile reads the ICC profiles that are three primaries and a curve, such as a phone's Display P3 and
// a camera's Adobe RGB. It returns nil for any other, and for one that is as good as sRGB.
func readProfile(icc []byte) *profile {
	var p profile
	for column, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		xyz := findTag(icc, name)
		if len(xyz) < 20 {
			return nil
		}
		p.matrix.SetCol(column, mgl32.Vec3{float32(fixed(xyz[8:])), float32(fixed(xyz[12:])), float32(fixed(xyz[16:]))})
	}
	p.matrix = sRGBPrimaries.Inv().Mul3(p.matrix)
	usual, curve, differs := sRGB(), findTag(icc, "gTRC"), false
	for i := range p.light {
		light := onCurve(curve, float64(i)/255)
		if !(light >= 0 && light < 1.1) {
			return nil
		}
		p.light[i] = float32(light)
		differs = differs || mgl32.Abs(p.light[i]-usual.light[i]) > 0.01 || mgl32.Abs(p.matrix[i%9]-usual.matrix[i%9]) > 0.01
	}
	if !differs {
		return nil
	}
	return &p
}

func findTag(icc []byte, name string) []byte {
	const header, entry = 132, 12
	if len(icc) < header {
		return nil
	}
	for n, rest := binary.BigEndian.Uint32(icc[header-4:]), icc[header:]; n > 0 && len(rest) >= entry; n, rest = n-1, rest[entry:] {
		if from, size := int64(binary.BigEndian.Uint32(rest[4:])), int64(binary.BigEndian.Uint32(rest[8:])); string(rest[:4]) == name && from+size <= int64(len(icc)) {
			return icc[from : from+size]
		}
	}
	return nil
}

func fixed(data []byte) float64 { return float64(int32(binary.BigEndian.Uint32(data))) / 65536 }

// onCurve returns less than 0 for a kind of curve that is not read.
func onCurve(curve []byte, x float64) float64 {
	if len(curve) < 14 {
		return -1
	}
	kind, count, function, values := string(curve[:4]), int64(binary.BigEndian.Uint32(curve[8:])), binary.BigEndian.Uint16(curve[8:]), curve[12:]
	switch {
	case kind == "curv" && count == 1:
		return math.Pow(x, float64(binary.BigEndian.Uint16(values))/256)
	case kind == "curv" && count > 1 && 2*count <= int64(len(values)):
		at := min(int64(x*float64(count-1)), count-2)
		low, high := float64(binary.BigEndian.Uint16(values[2*at:])), float64(binary.BigEndian.Uint16(values[2*at+2:]))
		return (low + (high-low)*(x*float64(count-1)-float64(at))) / 65535
	case kind == "para" && function == 0 && len(values) >= 4:
		return math.Pow(x, fixed(values))
	case kind == "para" && function == 3 && len(values) >= 20:
		if x < fixed(values[16:]) {
			return x * fixed(values[12:])
		}
		return math.Pow(fixed(values[4:])*x+fixed(values[8:]), fixed(values))
	}
	return -1
}
