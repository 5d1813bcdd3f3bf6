package term

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Language chooses the stemmer for words in the Latin script.
type Language string

// English also stands for every language that has no stemmer.
const English Language = "en"

const softHyphen = '\u00ad'

var stemmers = map[Language]func(*snowballstem.Env) bool{
	English: english.Stem, "da": danish.Stem, "de": german.Stem, "es": spanish.Stem, "fi": finnish.Stem,
	"fr": french.Stem, "hu": hungarian.Stem, "it": italian.Stem, "nb": norwegian.Stem, "nl": dutch.Stem,
	"no": norwegian.Stem, "pt": portuguese.Stem, "ro": romanian.Stem, "sv": swedish.Stem, "tr": turkish.Stem,
}

// LanguageOf reads a tag such as "pt-BR".
func LanguageOf(tag string) Language {
	primary, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
	if stemmers[Language(primary)] == nil {
		return English
	}
	return Language(primary)
}

// stem leaves alone identifiers, numbers and scripts without a stemmer.
func (l Language) stem(folded string) string {
	stemmer := stemmers[l]
	switch first, _ := utf8.DecodeRuneInString(folded); {
	case strings.ContainsAny(folded, "_0123456789"):
		return folded
	case unicode.Is(unicode.Cyrillic, first):
		stemmer = russian.Stem
	case stemmer == nil || !unicode.Is(unicode.Latin, first):
		return folded
	}
	env := snowballstem.NewEnv(folded)
	stemmer(env)
	if stem := env.Current(); stem != "" {
		return stem
	}
	return folded
}

// fold removes what people type inconsistently: case, width, ligatures and accents.
func fold(spelling string) string {
	if !strings.ContainsFunc(spelling, func(r rune) bool { return r >= utf8.RuneSelf && !isCommonHan(r) }) {
		return strings.ToLower(spelling)
	}
	var base rune
	bare := strings.Map(func(r rune) rune {
		switch {
		case r == softHyphen:
			return -1
		case r == 'ı':
			base = 'i'
		case !unicode.IsMark(r):
			base = r
		// Elsewhere a mark makes another letter, as in й and が.
		case base == 'е' || unicode.In(base, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Hebrew, unicode.Han):
			return -1
		default:
			return r
		}
		return base
	}, cases.Fold().String(norm.NFKD.String(spelling)))
	return norm.NFC.String(bare)
}

// isFiller reports whether an English word only shapes a question.
func isFiller(folded string) bool { return strings.Contains(fillers, " "+folded+" ") }

const fillers = " a about am an and any are as at be been being but by can could did do does doesn doing don for from" +
	" had has have how i if in into is isn it its me my of on or our s should so some t than that the their them then there these" +
	" they this those to us was we were what when where whether which who whom why will with would you your "
