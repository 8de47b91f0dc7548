package regex

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// automaton tells whether a pattern occurs in ASCII text with one table look-up a byte. It builds its states as it meets them.
// Whatever it cannot decide, it leaves to backtracking.
type automaton struct {
	program []instruction
	// next holds, at a state plus a byte, the state after it or a verdict. States are multiples of 256.
	next   []int32
	states []state
	known  map[string]int32
	// watchesLines is set if the pattern has a $, which also matches before a last line ending.
	watchesLines bool
}

// The entries of next that are not states.
const (
	unbuilt int32 = -1 - iota
	accepted
	undecided
)

// maxStates keeps the table within a processor's cache, and maxThreads bounds the work of building a state.
const maxStates, maxThreads = 512, 256

// thread is a place in the program: an instruction, and how many of its characters have matched.
type thread struct{ pc, done int }

type state struct {
	threads      []thread
	acceptsAtEnd bool
}

// newAutomaton returns nil for a pattern that needs more than the place in it to go on.
func newAutomaton(m *Matcher) *automaton {
	a := &automaton{program: m.program, known: map[string]int32{}}
	for _, in := range m.program {
		if in.op == opBoundary {
			if !strings.ContainsRune("AZz", in.node.boundary) {
				return nil
			}
			a.watchesLines = a.watchesLines || in.node.boundary == 'Z'
		}
	}
	if !m.memoryless || m.possessive || a.stateOf(a.reach(nil, thread{}, 'A')) != 0 {
		return nil
	}
	return a
}

// Matches reports whether the pattern occurs in text. It is faster than Find, and leaves no match to read.
func (m *Matcher) Matches(text string) bool {
	if m.automaton == nil || text == "" {
		return m.Find(text)
	}
	if !strings.Contains(text, m.required) {
		return false
	}
	a, at := m.automaton, int32(0)
	for i, next := 0, a.next; i < len(text); i++ {
		from := at
		if at = next[at+int32(text[i])]; at >= 0 {
			continue
		}
		if at == unbuilt {
			at = a.build(from, text[i])
			next = a.next
		}
		if at < 0 {
			return at == accepted || m.Find(text)
		}
	}
	return a.states[at/256].acceptsAtEnd
}

func (a *automaton) build(from int32, b byte) int32 {
	to := undecided
	if b < utf8.RuneSelf && (!a.watchesLines || b != '\n' && b != '\r') {
		threads := a.reach(nil, thread{}, 0) // a match may start anywhere
		for _, t := range a.states[from/256].threads {
			switch in := &a.program[t.pc]; {
			case in.op == opText && in.text[t.done] == b:
				threads = a.reach(threads, thread{t.pc, t.done + 1}, 0)
			case in.op == opRun && in.class.ascii[b] && in.max == unbounded:
				threads = a.reach(threads, thread{t.pc, min(t.done+1, in.min)}, 0)
			case in.op == opRun && in.class.ascii[b] && t.done < in.max:
				threads = a.reach(threads, thread{t.pc, t.done + 1}, 0)
			}
		}
		to = a.stateOf(threads)
	}
	a.next[from+int32(b)] = to
	return to
}

// reach adds a thread and those that follow from it without reading, at the start ('A') or end ('z') of the text or elsewhere.
func (a *automaton) reach(threads []thread, t thread, place rune) []thread {
	in := &a.program[t.pc]
	if in.op == opText && t.done == len(in.text) {
		return a.reach(threads, thread{pc: t.pc + 1}, place)
	}
	if len(threads) > maxThreads || slices.Contains(threads, t) {
		return threads
	}
	switch threads = append(threads, t); {
	case in.op == opSplit || in.op == opProgress:
		return a.reach(a.reach(threads, thread{pc: in.first}, place), thread{pc: in.second}, place)
	case in.op == opJump:
		return a.reach(threads, thread{pc: in.first}, place)
	case in.op == opMark, in.op == opClose, in.op == opRun && t.done >= in.min,
		in.op == opBoundary && (in.node.boundary == place || in.node.boundary == 'Z' && place == 'z'):
		return a.reach(threads, thread{pc: t.pc + 1}, place)
	}
	return threads
}

func (a *automaton) stateOf(threads []thread) int32 {
	end := thread{pc: len(a.program) - 1}
	if slices.Contains(threads, end) {
		return accepted
	}
	slices.SortFunc(threads, func(x, y thread) int { return cmp.Or(x.pc-y.pc, x.done-y.done) })
	var key []byte
	var atEnd []thread
	for _, t := range threads {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.pc)), uint64(t.done))
		atEnd = a.reach(atEnd, t, 'z')
	}
	if at, ok := a.known[string(key)]; ok {
		return at
	}
	if len(a.states) == maxStates || len(atEnd) > maxThreads {
		return undecided
	}
	at := int32(len(a.next))
	a.known[string(key)], a.states = at, append(a.states, state{threads, slices.Contains(atEnd, end)})
	a.next = append(a.next, slices.Repeat([]int32{unbuilt}, 256)...)
	return at
}
