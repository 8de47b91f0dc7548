package tpch

import (
	"context"
	"strings"

	"github.com/pingcap/go-tpc/tpch/dbgen/dist"
)

// The specification cuts every comment from one text of 300 MB, made from a small grammar.
const (
	textPoolSize = 300 << 20
	textPoolSeed = 933588178
	// The generator is Park and Miller's.
	randomMultiplier = 16807
	randomModulus    = 1<<31 - 1
)

// choice is a weighted choice of words or phrases, holding each once for each unit of its weight.
type choice []*phrase

// phrase is a word, or a sequence of parts.
type phrase struct {
	word  string
	parts []part
}

// part is one choice in a phrase. A part that ends a sentence takes the place of the last space.
type part struct {
	choice       choice
	endsSentence bool
}

func newChoice(name string, parse func(text string) phrase) choice {
	var c choice
	for _, item := range dist.Maps[name] {
		p := parse(item.Text)
		for range item.Weight {
			c = append(c, &p)
		}
	}
	return c
}

// words returns the choice among a list of words, each followed by suffix.
func words(name, suffix string) choice {
	return newChoice(name, func(word string) phrase { return phrase{word: word + suffix} })
}

// phrases returns the choice among patterns such as "J, J N", given what each symbol stands for.
func phrases(name string, symbols map[string][]part) choice {
	return newChoice(name, func(pattern string) (p phrase) {
		for symbol := range strings.FieldsSeq(pattern) {
			p.parts = append(p.parts, symbols[symbol]...)
		}
		return p
	})
}

func sentences() choice {
	word := func(name, suffix string) []part { return []part{{choice: words(name, suffix)}} }
	noun := part{choice: phrases("np", map[string][]part{
		"N": word("nouns", " "), "J": word("adjectives", " "), "J,": word("adjectives", ", "), "D": word("adverbs", " "),
	})}
	verb := part{choice: phrases("vp", map[string][]part{
		"V": word("verbs", " "), "X": word("auxillaries", " "), "D": word("adverbs", " "), //nolint:misspell // As dbgen spells it.
	})}
	return phrases("grammar", map[string][]part{
		"N": {noun},
		"V": {verb},
		"P": append(word("prepositions", " the "), noun),
		"T": {{choice: words("terminators", " "), endsSentence: true}},
	})
}

type textWriter struct {
	text   []byte
	random uint64
}

func (w *textWriter) write(c choice) {
	w.random = w.random * randomMultiplier % randomModulus
	p := c[w.random*uint64(len(c))/randomModulus]
	w.text = append(w.text, p.word...)
	for i := range p.parts {
		if p.parts[i].endsSentence {
			w.text = w.text[:len(w.text)-1]
		}
		w.write(p.parts[i].choice)
	}
}

// textPool returns the same text as dbgen's own routine, without its allocation for every word.
func textPool(ctx context.Context) ([]byte, error) {
	const step, longestSentence = 1 << 20, 1 << 10
	grammar := sentences()
	w := textWriter{make([]byte, 0, textPoolSize+longestSentence), textPoolSeed}
	for goal := step; goal <= textPoolSize; goal += step {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for len(w.text) < goal {
			w.write(grammar)
		}
	}
	return w.text[:textPoolSize], nil
}
