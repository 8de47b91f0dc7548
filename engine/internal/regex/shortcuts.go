package regex

import "unicode/utf8"

// requiredText returns the longest text that every match of a node contains.
func requiredText(n *node) (text string) {
	switch {
	case n.kind == textNode:
		return n.text
	case n.kind == choiceNode, n.kind == lookNode, n.kind == repeatNode && n.min == 0:
		return ""
	}
	for _, part := range n.parts {
		if inside := requiredText(part); len(inside) > len(text) {
			text = inside
		}
	}
	return text
}

func (s *byteSet) add(other *byteSet) {
	for b, present := range other {
		s[b] = s[b] || present
	}
}

func (s *byteSet) meets(other *byteSet) bool {
	for b, present := range other {
		if present && s[b] {
			return true
		}
	}
	return false
}

func (c *class) firstBytes() (first byteSet) {
	copy(first[:], c.ascii[:])
	for b := utf8.RuneSelf; b < endOfText; b++ {
		first[b] = c.wide
	}
	return first
}

// findStarts works out each instruction's starts. Loops lead backwards, so it goes on until nothing changes.
func (m *Matcher) findStarts() {
	sets := make([]byteSet, len(m.program))
	for changed := true; changed; {
		changed = false
		for at := len(m.program) - 1; at >= 0; at-- {
			starts := m.program[at].startsGiven(sets, at)
			changed = changed || starts != sets[at]
			sets[at], m.program[at].starts = starts, &sets[at]
		}
	}
}

func (in *instruction) startsGiven(sets []byteSet, at int) (starts byteSet) {
	switch in.op {
	case opText:
		starts[in.text[0]] = true
	case opRun:
		if starts = in.class.firstBytes(); in.min == 0 {
			starts.add(&sets[at+1])
		}
	case opSplit, opProgress:
		starts = sets[in.first]
		starts.add(&sets[in.second])
	case opJump:
		return sets[in.first]
	case opBoundary:
		if starts = sets[at+1]; in.node.boundary == 'z' || in.node.boundary == 'Z' || in.node.boundary == '$' {
			starts = byteSet{'\n': true, '\r': true, 0xc2: true, 0xe2: true, endOfText: true} // how each of lineEnds starts
		}
	case opMark, opClose:
		return sets[at+1]
	case opInner:
		if in.node.kind == lookNode {
			return sets[in.first]
		}
		return sets[at+1]
	default:
		return anyByte
	}
	return starts
}

func (m *Matcher) findShortcuts() {
	for at := range m.program {
		// A run gives nothing back if what follows cannot start with one of its members.
		if in := &m.program[at]; in.op == opRun {
			if members := in.class.firstBytes(); in.min == in.max || !members.meets(m.program[at+1].starts) {
				in.greed = possessive
			}
		}
	}
	last := len(m.program) - 2
	for last > 0 && m.program[last].op == opClose {
		last--
	}
	if last >= 0 && m.program[last].greed == greedy { // nothing after it can fail
		m.program[last].greed = possessive
	}
	at := 0
	for m.program[at].op == opMark {
		at++
	}
	switch first := &m.program[at]; {
	case first.op == opText:
		m.prefix = first.text
	case first.op == opBoundary:
		m.anchored = first.node.boundary == 'A'
	case first.op == opRun && first.max == unbounded && m.memoryless:
		m.leadingRun = first.class
	}
	if m.required == m.prefix || m.anchored { // the search finds out as quickly
		m.required = ""
	}
}
