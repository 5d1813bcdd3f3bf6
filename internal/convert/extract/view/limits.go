package view

// MaxOutput is the most bytes in a rendition of any page.
const MaxOutput = 32 << 20

// Limits bound a rendition of a page, which can outgrow it: a short href stands for
// a long URL, each line repeats the indentation, and an escape is longer than its character.
type Limits struct {
	// URLs is the size past which URLs are left out, to leave room for the text.
	URLs int
	// Text is the size at which it is cut.
	Text int
}

// LimitsFor returns the limits for a page of this size.
func LimitsFor(size int) Limits {
	return Limits{URLs: min(4*size+1<<20, MaxOutput*3/4), Text: min(6*size+1<<20, MaxOutput)}
}
