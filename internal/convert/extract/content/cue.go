package content

import "strings"

// cue is a kind of word that tells what a block is for. The model learns what each kind is worth.
// Learning the words themselves gained nothing: it picked up subjects, such as "plumbing".
type cue uint8

const (
	noCue cue = iota
	appealCue
	legalCue
	socialCue
	pointerCue
	creditCue
	dateCue
	staffCue
	replyCue
	shopCue
	readerCue
	publisherCue
	speechCue
	cueCount
)

var cueWords = [cueCount]string{
	appealCue: "subscribe subscriber subscribers subscription newsletter newsletters inbox sign signup signing click donate " +
		"download join register login log contact call demo trial please submit unsubscribe",
	legalCue: "copyright rights reserved privacy cookie cookies terms disclaimer affiliate commission disclosure sponsored " +
		"advertisement advertising consent informational republished redistributed",
	socialCue: "facebook twitter instagram linkedin pinterest youtube tiktok whatsapp reddit telegram follow share tweet email print",
	pointerCue: "read related more also next previous article articles stories recommended popular trending latest check " +
		"explore learn view see here watch contents",
	creditCue: "photo photos photograph image images getty credit courtesy pictured shutterstock unsplash istock afp caption illustration",
	dateCue: "january february march april june july august september october november december jan feb mar apr jun jul aug " +
		"sep sept oct nov dec ago updated published posted edited min am pm",
	staffCue: "writer writes editor editorial reporter journalist author correspondent freelance contributor columnist " +
		"contributed reporting editing covers staff graduate degree founder",
	replyCue:     "comment comments reply replies responses posts joined likes thanks thank quote wrote answers votes",
	shopCue:      "cart shipping stock buy shop price reviews returns delivery checkout sale add wishlist",
	readerCue:    "you your",
	publisherCue: "we our us",
	speechCue:    "said says told added according",
}

var cues = func() wordTable {
	kinds := map[string]int8{}
	for kind, words := range cueWords {
		for word := range strings.FieldsSeq(words) {
			kinds[word] = int8(kind)
		}
	}
	return newWordTable(kinds)
}()
