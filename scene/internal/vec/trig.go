package vec

import "math"

// Radians converts degrees.
func Radians(degrees float64) float64 { return float64(degrees * (math.Pi / 180)) }

// Wrap returns the same angle between -π and π.
func Wrap(angle float64) float64 {
	return angle - float64(math.Round(angle/(2*math.Pi))*(2*math.Pi))
}

// SinCos returns the sine and cosine, by their series about the nearest quarter turn.
func SinCos(angle float64) (sin, cos float64) {
	angle = Wrap(angle)
	quarters := math.Round(angle / (math.Pi / 2))
	x := angle - float64(quarters*(math.Pi/2))
	sqr := float64(x * x)
	sin, cos = 1, 1
	for n := 16; n > 0; n -= 2 {
		sin = 1 - float64(sqr*sin)/float64(n*(n+1))
		cos = 1 - float64(sqr*cos)/float64(n*(n-1))
	}
	sin = float64(sin * x)
	switch quarters {
	case 0:
		return sin, cos
	case 1:
		return cos, -sin
	case -1:
		return -cos, sin
	}
	return -sin, -cos
}

// Atan2 returns the angle of the point (x, y), between -π and π.
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	if ax == 0 && ay == 0 {
		return 0
	}
	angle := atan(min(ax, ay) / max(ax, ay))
	if ay > ax {
		angle = math.Pi/2 - angle
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// atan takes 0 to 1. It halves the angle twice, so that the series is short.
func atan(t float64) float64 {
	for range 2 {
		t /= 1 + math.Sqrt(1+float64(t*t))
	}
	sqr, sum := float64(t*t), 0.0
	for n := 21; n > 0; n -= 2 {
		sum = 1/float64(n) - float64(sqr*sum)
	}
	return float64(4 * float64(t*sum))
}
