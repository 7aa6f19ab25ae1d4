package pattern

// wood has its grain along x. Its growth rings are the contours of a slope with hills on it.
func wood(c canvas) shader {
	const rings = 26
	hills := c.noise(octave{2, 5, 5}, octave{5, 14, 1.1})
	f := c.noise(octave{2, 9, 0.1}, octave{5, 90, 0.1}, octave{24, 256, 0.1})
	for i, hill := range hills.values {
		age := 8 + hill + rings*float32(i/c.width)/float32(c.height)
		age -= float32(int(age))
		// A ring darkens slowly, and ends sharply.
		f.values[i] += 0.87 - 0.2*age*age*min(6*(1-age), 1)
	}
	return f.at
}

// planks is 16 rows of two boards, each cut from another part of the same wood.
func planks(c canvas) shader {
	grain, wide, long := wood(canvas{256, 512}), c.height/16, c.width/2
	return func(x, y int) float32 {
		row := y / wide
		x += row*row*37 + row*101
		board := x / long & 1
		cut := random(row, board)
		light := 0.17 + 0.75*grain(x+int(cut*999), 2*y+int(cut*4000)) + 0.2*random(board+7, row)
		if y%wide == 0 || x%long == 0 {
			light -= 0.3
		}
		return light
	}
}

// slats is 8 upright battens, with shadow between them.
func slats(c canvas) shader {
	grain, pitch := wood(canvas{128, 512}), c.width/8
	return func(x, y int) float32 {
		slat, across := x/pitch, float32(x%pitch)/float32(pitch)
		face := 0.28 + 0.72*grain(y+41*slat, x) + 0.1*random(slat, 3)
		return face * min(max(min(across-0.14, 1-across)*16, 0.3), 1)
	}
}

// brick is 16 courses of 8, each lit from above.
func brick(c canvas) shader {
	rough, tall, long := c.noise(octave{12, 8, 0.07}, octave{128, 96, 0.1}), c.height/16, c.width/8
	return func(x, y int) float32 {
		course := y / tall
		along := x + course%2*long/2
		light := 0.86 + rough.at(x, y)
		switch {
		case y%tall == 0:
			return light - 0.34
		case y%tall == 1 || along%long < 3:
			return light - 0.2
		}
		return light + 0.16*random(along/long%8, course)
	}
}

func plaster(c canvas) shader {
	f := c.noise(octave{5, 4, 0.035}, octave{16, 18, 0.03}, octave{128, 128, 0.03})
	return func(x, y int) float32 { return 0.95 + f.at(x, y) }
}

func concrete(c canvas) shader {
	f := c.noise(octave{4, 4, 0.14}, octave{14, 12, 0.1}, octave{64, 60, 0.08})
	return func(x, y int) float32 {
		speck := random(x, y)
		if speck < -0.496 {
			speck *= 5
		}
		return 0.82 + f.at(x, y) + 0.1*speck
	}
}

// fabric is a plain weave of uneven threads.
func fabric(c canvas) shader {
	threads := [2]*field{c.noise(octave{8, 64, 0.3}), c.noise(octave{64, 9, 0.3})}
	return func(x, y int) float32 {
		over := (x/2 + y/2) % 2
		return 0.82 + 0.06*float32(over) + threads[over].at(x, y)
	}
}

// carpet is rows of loops.
func carpet(c canvas) shader {
	f := c.noise(octave{6, 6, 0.06}, octave{20, 64, 0.13}, octave{128, 128, 0.2})
	return func(x, y int) float32 { return 0.87 + f.at(x, y) + 0.1*random(x, y) - 0.12*float32(y%4/3) }
}
