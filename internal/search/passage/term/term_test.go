package term

import (
	"fmt"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Bollards, tying; C++ c# a+b":     "[[bollard] [tie] [c++] [c#] [a] [b]]",
		"pg_stat_activity __init__":       "[[pg_stat_activity pg stat activ] [init]]",
		"HTTPServer URLs utf8":            "[[httpserver http server] [url] [utf8]]",
		"Cafe\u0301 CAFÉ ｃａｆｅ ca\u00adfe": "[[cafe] [cafe] [cafe] [cafe]]",
		"ёлка ЕЛКИ мой":                   "[[елк] [елк] [мо]]",
		"用SQL数据库":                         "[[用] [sql] [数 数据] [据 据库] [库]]",
		"ｶﾞｽ":                             "[[ガ ガス] [ス]]",
		"हिन्दी भाषा":                     "[[हिन्दी] [भाषा]]",
		strings.Repeat("7", 5000):         "[[" + strings.Repeat("7", maxWordBytes) + "]]",
	} {
		var got [][]string
		for _, terms := range NewAnalyzer(English).Words([]byte(text)) {
			got = append(got, terms)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%.40q: got %v, want %s", text, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"How do I tie a rope or ropes?": "tie rope []",
		"what is the WITH clause":       "with claus []",
		"to be":                         "to be []",
		`knots "of the sea" "open`:      "knot sea open [[1 2 3]]",
		"数据库":                           "数据 据库 []",
		"猫が":                            "猫が 猫 []",
		`"" ...`:                        "[]",
	} {
		q, got := Parse(text), ""
		for _, term := range q.Terms {
			if !term.Filler {
				got += strings.Join(term.Forms, "|") + " "
			}
		}
		got += fmt.Sprint(q.Phrases)
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestLongQueryIsCut(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprint(&text, i, " ")
	}
	q := Parse(`"` + text.String() + `"`)
	found, _ := q.Match(NewAnalyzer(English), []byte(text.String()))
	if len(q.Terms) != MaxTerms || FindPhrase(found, q.Phrases[0]) != 0 {
		t.Errorf("%d terms, with the phrase %v", len(q.Terms), q.Phrases)
	}
}

func TestWordsTogetherScoreMore(t *testing.T) {
	scorer := Parse("anchor chain").Weigh(func(int) float64 { return 1 })
	last := 0.0
	for _, text := range []string{"anchor x x x x", "anchor x x x anchor", "anchor x x x chain", "anchor chain x x x"} {
		found, length := scorer.Match(NewAnalyzer(English), []byte(text))
		score := scorer.Score(found, length, 0)
		if score <= last {
			t.Errorf("%q scores %.2f, after %.2f", text, score, last)
		}
		last = score
	}
}
