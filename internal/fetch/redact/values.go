package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// fieldLength is the shortest field of a value that is a secret by itself.
	fieldLength = 16
	// longRun is more letters and digits in a row than a name has.
	longRun = 24
)

var (
	flags = wordSet(`true false null none undefined enabled disabled active inactive expired deleted default guest anonymous`)
	// setting matches a small number, a date and a version.
	setting = regexp.MustCompile(`^(\d{1,3}|\d{4}-\d\d-\d\d([T ][\d:.Z+-]*)?|v?\d{1,3}(\.\d{1,3}){1,2})$`)
	// hexadecimal also matches a UUID.
	hexadecimal = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16}`)
	// dimensions are as in 1920x1080, and the compact form of a time.
	dimensions = regexp.MustCompile(`^(\d{1,5}(x\d{1,5})+|\d{8}T\d{6}Z?)$`)
	base64Text = regexp.MustCompile(`^[A-Za-z0-9+/_-]{16,}={0,2}$`)
	consonants = regexp.MustCompile(`(?i)[^aeiouy]{5}|^[^aeiouy]+$`)
)

func isFlag(value string) bool { return flags[strings.ToLower(value)] }

func isSetting(value string) bool { return isFlag(value) || setting.MatchString(value) }

func mixesLettersAndDigits(value string) bool {
	return len(value) >= distinctLength && strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value)
}

// LooksRandom reports whether value holds something that a machine drew, and
// not only words, numbers, dates and versions.
func LooksRandom(value string) bool {
	if hexadecimal.MatchString(value) {
		return true
	}
	runs := runsOf(value)
	// Base64's own punctuation cuts a key into runs that may all be short.
	if base64Text.MatchString(value) && changesCaseOften(value) && isRandomRun(strings.Join(runs, "")) {
		return true
	}
	return slices.ContainsFunc(runs, isRandomRun)
}

// isRandomRun judges letters and digits by how often they change between upper
// case, lower case and digits, and by how little of them can be pronounced.
func isRandomRun(run string) bool {
	if len(run) < distinctLength || dimensions.MatchString(run) {
		return false
	}
	pieces := piecesOf(run)
	inWords := 0
	numbers := 0
	for _, piece := range pieces {
		if isDigit(piece[0]) {
			numbers++
		} else if len(piece) >= 3 && !consonants.MatchString(piece) {
			inWords += len(piece)
		}
	}
	choppy := 4*len(pieces) > len(run)
	oneCase := run == strings.ToLower(run) || run == strings.ToUpper(run)
	switch {
	case len(run) < fieldLength:
		return choppy && len(pieces) >= 4 && 2*inWords < len(run)
	case oneCase:
		return len(run) >= longRun || numbers >= 2 || 2*inWords < len(run)
	}
	return choppy || 4*inWords < 3*len(run)
}

// changesCaseOften reports whether capitals stand inside words, and not only at their starts.
func changesCaseOften(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isUpper(value[i]) && (isLower(value[i-1]) || isDigit(value[i-1])) {
			changes++
		}
	}
	return changes >= 2
}

// runsOf returns the runs of ASCII letters and digits.
func runsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) })
}

// piecesOf splits a run as in "my", "API", "Key" and "2".
func piecesOf(run string) (pieces []string) {
	start := 0
	for i := 1; i < len(run); i++ {
		beforeLower := i+1 < len(run) && isLower(run[i+1])
		if isDigit(run[i]) != isDigit(run[i-1]) || isUpper(run[i]) && (isLower(run[i-1]) || beforeLower) {
			pieces = append(pieces, run[start:i])
			start = i
		}
	}
	return append(pieces, run[start:])
}
