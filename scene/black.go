package scene

// BlackLevel is the light below which a screen shows next to nothing, unless the exposure is raised.
const BlackLevel = 0.001

// BlackTexels counts the mapped texels whose light is below BlackLevel. Buried ones are not counted.
func (p *Page) BlackTexels() (count int) {
	for i, c := range p.Coverage {
		if c == Mapped && p.Pix[i].Peak() < BlackLevel {
			count++
		}
	}
	return count
}

// IsBlack reports whether a bake is black, given how many of its mapped texels are.
func IsBlack(black, mapped int) bool { return float64(black) > 0.99*float64(mapped) }
