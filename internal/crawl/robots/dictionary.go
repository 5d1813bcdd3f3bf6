package robots

import "bytes"

const noWord = -1

// dictionary is an Aho-Corasick automaton. Its nodes are the prefixes of its words,
// numbered breadth first, so that the children of a node lie together.
type dictionary struct {
	words []string
	// shorter has, for each word, the longest other word that it ends with.
	shorter []int32

	// label is the last byte of a node.
	label []byte
	// The children of node n are firstChild[n] up to firstChild[n+1].
	firstChild []int32
	// fallback is the longest other node that a node ends with, and word the longest word.
	fallback, word []int32
}

// newDictionary takes words that are sorted, distinct and not empty.
func newDictionary(words []string) *dictionary {
	nodes := countPrefixes(words)
	d := &dictionary{words: words, shorter: make([]int32, len(words)), label: make([]byte, 1, nodes),
		firstChild: make([]int32, 0, nodes+1), fallback: make([]int32, nodes), word: make([]int32, nodes)}
	d.addNodes()
	for parent := range int32(nodes) {
		for child := d.firstChild[parent]; child < d.firstChild[parent+1]; child++ {
			if parent > 0 {
				d.fallback[child] = d.step(d.fallback[parent], d.label[child])
			}
			inherited := d.word[d.fallback[child]]
			if own := d.word[child]; own == noWord {
				d.word[child] = inherited
			} else {
				d.shorter[own] = inherited
			}
		}
	}
	return d
}

func countPrefixes(sorted []string) int {
	count := 1
	previous := ""
	for _, word := range sorted {
		shared := 0
		for shared < len(previous) && word[shared] == previous[shared] {
			shared++
		}
		count += len(word) - shared
		previous = word
	}
	return count
}

// addNodes builds the trie level by level. A node is the run of words that begin with it.
func (d *dictionary) addNodes() {
	type run struct{ from, to int }
	level := []run{{0, len(d.words)}}
	next := []run{}
	for depth := 0; len(level) > 0; depth++ {
		for _, r := range level {
			node := len(d.firstChild)
			d.firstChild = append(d.firstChild, int32(len(d.label)))
			d.word[node] = noWord
			if r.from < r.to && len(d.words[r.from]) == depth {
				d.word[node] = int32(r.from)
				r.from++
			}
			for i := r.from; i < r.to; i++ {
				if c := d.words[i][depth]; i == r.from || c != d.words[i-1][depth] {
					d.label = append(d.label, c)
					next = append(next, run{from: i})
				}
				next[len(next)-1].to = i + 1
			}
		}
		level, next = next, level[:0]
	}
	d.firstChild = append(d.firstChild, int32(len(d.label)))
}

func (d *dictionary) step(node int32, c byte) int32 {
	for {
		first := d.firstChild[node]
		if i := bytes.IndexByte(d.label[first:d.firstChild[node+1]], c); i >= 0 {
			return first + int32(i)
		}
		if node == 0 {
			return 0
		}
		node = d.fallback[node]
	}
}

// starts are the first and the last offset at which a word occurs.
type starts struct{ first, last int32 }

// find returns the words that occur in text. Each pass stops at a word that it has
// seen, since it then has seen the shorter ones too: time does not grow with repeats.
func (d *dictionary) find(text string) map[int32]starts {
	const unknown = -1
	found := map[int32]starts{}
	longest := make([]int32, len(text))
	node := int32(0)
	for i := range len(text) {
		node = d.step(node, text[i])
		longest[i] = d.word[node]
		for id := longest[i]; id != noWord; id = d.shorter[id] {
			if _, seen := found[id]; seen {
				break
			}
			found[id] = starts{first: int32(i + 1 - len(d.words[id])), last: unknown}
		}
	}
	for i := len(text) - 1; i >= 0; i-- {
		for id := longest[i]; id != noWord && found[id].last == unknown; id = d.shorter[id] {
			found[id] = starts{first: found[id].first, last: int32(i + 1 - len(d.words[id]))}
		}
	}
	return found
}

func (d *dictionary) size() int {
	const perNode, perWord = 1 + 3*4, 16 + 4
	return len(d.label)*perNode + len(d.words)*perWord
}
