package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// choice is a way to go on after a failure.
type choice struct {
	kind choiceKind
	// pc is where to go on, or for undo a slot. For a run it is the run's own instruction.
	pc int32
	// at is a position, or for undo the slot's earlier value. limit is the position past which a run may not shrink or grow.
	at, limit int
}

type choiceKind uint8

const (
	resume choiceKind = iota
	undo
	shrink
	grow
)

const (
	// memoAfter is the number of retries in one search from which each state is tried only once, if the pattern allows.
	memoAfter   = 1 << 10
	maxMemoBits = 1 << 30
	// maxRetries ends a search that could otherwise outlast its user. It takes some seconds.
	maxRetries = 1 << 28
	maxChoices = 1 << 24
)

func (m *Matcher) search(from int) bool {
	text, starts := m.text, m.program[0].starts
	m.retries, m.tried = 0, m.tried[:0]
	for i := range m.slots {
		m.slots[i] = -1
	}
	if m.anchored {
		return from == 0 && m.attempt(0)
	}
	for at := from; at <= len(text) && m.err == nil; at++ {
		if m.prefix != "" {
			skipped := strings.Index(text[at:], m.prefix)
			if at += skipped; skipped < 0 {
				return false
			}
		}
		for at < len(text) && !starts[text[at]] {
			at++
		}
		if at < len(text) && at > from && !utf8.RuneStart(text[at]) {
			continue
		}
		if starts.allows(text, at) && m.attempt(at) {
			return true
		}
		if m.leadingRun != nil { // a later start within the run would try no new ends
			at = m.leadingRun.skip(text, at, unbounded)
		}
	}
	return false
}

func (m *Matcher) attempt(start int) bool {
	m.choices = m.choices[:0]
	m.slots[0], m.slots[1] = start, m.run(0, start, -1)
	return m.slots[1] >= 0
}

// run matches from an instruction and a position, and returns where the match ends, or -1. If end is not negative, it must end there.
func (m *Matcher) run(pc, at, end int) int {
	text, base := m.text, len(m.choices)
	for {
		in, ok := &m.program[pc], true
		switch pc++; in.op {
		case opText:
			if len(in.text) == 1 {
				ok = at < len(text) && text[at] == in.text[0]
			} else {
				ok = strings.HasPrefix(text[at:], in.text)
			}
			at += len(in.text)
		case opRun:
			at, ok = m.enterRun(in, pc-1, at)
		case opSplit:
			if pc = in.first; !m.program[pc].starts.allows(text, at) {
				pc = in.second
			} else if m.program[in.second].starts.allows(text, at) {
				m.choices = append(m.choices, choice{kind: resume, pc: int32(in.second), at: at})
				ok = m.withinLimits()
			}
		case opJump:
			pc = in.first
		case opMark:
			m.set(in.slot, at)
		case opClose:
			m.set(in.first, m.slots[in.slot])
			m.set(in.first+1, at)
		case opProgress:
			if m.slots[in.slot] == at {
				pc = in.first
			}
		case opBoundary:
			ok = isBoundary(in.node, text, at)
		case opReference:
			at, ok = m.repeatGroup(in.node, at)
		case opInner:
			at, ok = m.runInner(in, pc, at)
			pc = in.first
		case opMatch:
			if ok = end < 0 || at == end; ok {
				return at
			}
		}
		if !ok {
			if len(m.choices) == base {
				return -1
			}
			if pc, at, ok = m.backtrack(base); !ok {
				return -1
			}
		}
	}
}

func (m *Matcher) set(slot, value int) {
	m.choices = append(m.choices, choice{kind: undo, pc: int32(slot), at: m.slots[slot]})
	m.slots[slot] = value
}

func (m *Matcher) withinLimits() bool {
	if m.retries > maxRetries || len(m.choices) > maxChoices {
		m.err = ErrTooSlow
	}
	return m.err == nil
}

// enterRun matches the members that a run must have. A run that may end in several places leaves a choice
// and reports failure, so that backtrack alone decides where.
func (m *Matcher) enterRun(in *instruction, pc, at int) (int, bool) {
	for range in.min {
		size := in.class.step(m.text, at)
		if at += size; size == 0 {
			return at, false
		}
	}
	spare := in.max - in.min
	switch {
	case spare == 0:
		return at, true
	case in.greed == possessive:
		return in.class.skip(m.text, at, spare), true
	case in.greed == greedy:
		m.choices = append(m.choices, choice{kind: shrink, pc: int32(pc), at: in.class.skip(m.text, at, spare), limit: at})
	case in.max == unbounded:
		m.choices = append(m.choices, choice{kind: grow, pc: int32(pc), at: at, limit: len(m.text)})
	default:
		m.choices = append(m.choices, choice{kind: grow, pc: int32(pc), at: at, limit: in.class.skip(m.text, at, spare)})
	}
	return at, false
}

// backtrack takes the newest choice above base that is worth trying.
func (m *Matcher) backtrack(base int) (pc, at int, ok bool) {
	for len(m.choices) > base && m.withinLimits() {
		c, spent := &m.choices[len(m.choices)-1], true
		switch pc, at, ok = int(c.pc), c.at, true; c.kind {
		case undo:
			m.slots[pc], ok = at, false
		case shrink:
			pc++
			at, ok = lastStart(m.text, m.program[pc].starts, at, c.limit)
			c.at, spent = at-1, at <= c.limit
		case grow:
			members := m.program[pc].class
			pc++
			at, ok = firstStart(m.text, m.program[pc].starts, members, at, c.limit)
			c.at = at + members.step(m.text, at)
			spent = !ok || c.at == at || at == c.limit
		}
		if spent {
			m.choices = m.choices[:len(m.choices)-1]
		}
		if ok {
			if m.retries++; m.retries < memoAfter || m.isNew(pc, at) {
				return pc, at, true
			}
		}
	}
	return 0, 0, false
}

// lastStart returns the last character boundary from at down to limit where starts allows a match to go on.
func lastStart(text string, starts *byteSet, at, limit int) (int, bool) {
	if at == len(text) {
		if starts[endOfText] {
			return at, true
		}
		at--
	}
	for at >= limit && (!starts[text[at]] || at > limit && !utf8.RuneStart(text[at])) {
		at--
	}
	return at, at >= limit
}

// firstStart passes members until starts allows a match to go on.
func firstStart(text string, starts *byteSet, members *class, at, limit int) (int, bool) {
	for !starts.allows(text, at) {
		size := members.step(text, at)
		if size == 0 || at == limit {
			return at, false
		}
		at += size
	}
	return at, true
}

// isNew reports whether this search has yet to try a state, and notes that it now does.
// Trying none twice bounds the time by a polynomial, where plain backtracking can take exponential time.
func (m *Matcher) isNew(pc, at int) bool {
	states := len(m.program) * (len(m.text) + 1)
	if !m.memoryless || states > maxMemoBits || m.retries < states/64 { // until then, clearing would cost more than it saves
		return true
	}
	if len(m.tried) == 0 {
		m.tried = append(m.tried, make([]uint64, states/64+1)...)
	}
	state := at*len(m.program) + pc
	word, bit := &m.tried[state/64], uint64(1)<<(state%64)
	fresh := *word&bit == 0
	*word |= bit
	return fresh
}

// runInner matches an atomic group or a look-around, which keeps its groups and none of its choices.
func (m *Matcher) runInner(in *instruction, pc, at int) (int, bool) {
	base, end := len(m.choices), -1
	if !in.node.behind {
		end = m.run(pc, at, -1)
	}
	for start := at; in.node.behind && end < 0 && start >= max(at-in.max, 0); start-- {
		if start == len(m.text) || utf8.RuneStart(m.text[start]) {
			end = m.run(pc, start, at)
		}
	}
	kept := m.choices[:base]
	for _, c := range m.choices[base:] {
		if c.kind == undo {
			kept = append(kept, c)
		}
	}
	if m.choices = kept; in.node.kind == atomicNode {
		at = end
	}
	return at, (end >= 0) != in.node.negated
}

// repeatGroup matches a back-reference.
func (m *Matcher) repeatGroup(n *node, at int) (int, bool) {
	if n.group > m.groups || !m.Took(n.group) {
		return at, false
	}
	group := m.Group(n.group)
	here := m.text[at:min(at+len(group), len(m.text))]
	folds := n.flags&ignoreCase != 0 && (n.flags&unicodeCase != 0 || utf8.RuneCountInString(group) == len(group))
	return at + len(group), here == group || folds && strings.EqualFold(here, group)
}

func isBoundary(n *node, text string, at int) bool {
	switch n.boundary {
	case 'A':
		return at == 0
	case 'z':
		return at == len(text)
	case 'Z':
		return at == len(text) || at+lineEnd(n.flags, text, at) == len(text)
	case '$':
		return at == len(text) || lineEnd(n.flags, text, at) > 0
	case '^':
		before, size := utf8.DecodeLastRuneInString(text[:at])
		return at < len(text) && (at == 0 || before == '\n' || lineEnd(n.flags, text, at-size) == size)
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return (isWord(before) != isWord(after)) == (n.boundary == 'b')
}

// lineEnd returns the size of the line ending that starts at a position, or 0.
func lineEnd(f flags, text string, at int) int {
	switch c, size := utf8.DecodeRuneInString(text[at:]); {
	case f&unixLines != 0 && c != '\n', f&unixLines == 0 && c == '\n' && at > 0 && text[at-1] == '\r':
		return 0
	case strings.HasPrefix(text[at:], "\r\n"):
		return 2
	case strings.ContainsRune(lineEnds, c):
		return size
	}
	return 0
}

// isWord follows Java 17, whose \b knows more letters than its \w.
func isWord(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || c > unicode.MaxLatin1 && unicode.Is(unicode.Mn, c)
}
