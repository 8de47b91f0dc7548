package regex

import (
	"fmt"
	"unicode/utf8"
)

type operation uint8

const (
	opText      operation = iota
	opRun                 // from min to max members of a class
	opSplit               // go to first, and on failure to second
	opJump                // go to first
	opMark                // note the position in a slot
	opClose               // end a group that was opened by marking a slot
	opProgress            // go to first if nothing has matched since a slot was marked
	opBoundary            //
	opReference           //
	opInner               // match what follows, up to its opMatch, once and for all; then go to first
	opMatch
)

type instruction struct {
	op            operation
	greed         greed
	text          string
	class         *class
	min, max      int
	first, second int
	slot          int
	node          *node
	// starts holds the bytes with which a match from here can go on.
	starts *byteSet
}

// byteSet has an entry for each byte, and a last for the end of the text.
type byteSet [257]bool

func (s *byteSet) allows(text string, at int) bool {
	if at < len(text) {
		return s[text[at]]
	}
	return s[endOfText]
}

const endOfText = 256

var anyByte = func() (all byteSet) {
	for b := range all {
		all[b] = true
	}
	return all
}()

// maxInstructions bounds a program, in which a counted repetition of a group is spelt out.
const maxInstructions = 20_000

type compiler struct {
	*Matcher
	slotCount int
	work      int
}

func (m *Matcher) compile(tree *node) error {
	c := compiler{Matcher: m, slotCount: 2 * (m.groups + 1)}
	m.memoryless = true
	c.emitNode(tree)
	c.emit(instruction{op: opMatch})
	if m.err != nil {
		return m.err
	}
	m.slots = make([]int, c.slotCount)
	m.findStarts()
	if m.findShortcuts(); !m.anchored && m.prefix == "" { // otherwise few starts are tried
		m.automaton = newAutomaton(m)
	}
	return nil
}

func (c *compiler) emit(in instruction) int {
	c.program = append(c.program, in)
	return len(c.program) - 1
}

func (c *compiler) mark() int {
	c.slotCount++
	c.emit(instruction{op: opMark, slot: c.slotCount - 1})
	return c.slotCount - 1
}

func (c *compiler) emitNode(n *node) {
	if c.work++; c.work > maxInstructions {
		c.err = fmt.Errorf("%w: spelt out, it has more than %d parts", ErrUnsupported, maxInstructions)
		return
	}
	switch n.kind {
	case textNode:
		c.emit(instruction{op: opText, text: n.text})
	case setNode:
		c.emit(instruction{op: opRun, class: newClass(n.set), min: 1, max: 1, greed: possessive})
	case sequenceNode:
		for _, part := range n.parts {
			c.emitNode(part)
		}
	case choiceNode:
		c.emitChoice(n.parts)
	case repeatNode:
		c.emitRepeat(n)
	case groupNode:
		opened := c.mark()
		c.emitNode(n.parts[0])
		c.emit(instruction{op: opClose, slot: opened, first: 2 * n.group})
	case boundaryNode:
		c.emit(instruction{op: opBoundary, node: n})
	case referenceNode:
		c.memoryless = false
		c.emit(instruction{op: opReference, node: n})
	default:
		c.memoryless = false
		inner := c.emit(instruction{op: opInner, node: n, max: longest(n.parts[0])})
		c.emitNode(n.parts[0])
		c.program[inner].first = c.emit(instruction{op: opMatch}) + 1
	}
}

func (c *compiler) emitChoice(parts []*node) {
	var jumps []int
	for _, part := range parts[:len(parts)-1] {
		split := c.emit(instruction{op: opSplit, first: len(c.program) + 1})
		c.emitNode(part)
		jumps = append(jumps, c.emit(instruction{op: opJump}))
		c.program[split].second = len(c.program)
	}
	c.emitNode(parts[len(parts)-1])
	for _, jump := range jumps {
		c.program[jump].first = len(c.program)
	}
}

// singleCharacter returns the class of a node that matches exactly one character.
func singleCharacter(n *node) (runeSet, bool) {
	if n.kind == sequenceNode && len(n.parts) == 1 {
		return singleCharacter(n.parts[0])
	}
	c, size := utf8.DecodeRuneInString(n.text)
	if n.kind == textNode && size == len(n.text) {
		return runeSet{{c, c}}, true
	}
	return n.set, n.kind == setNode
}

func (c *compiler) emitRepeat(n *node) {
	body := n.parts[0]
	if set, ok := singleCharacter(body); ok {
		c.possessive = c.possessive || n.greed == possessive
		c.emit(instruction{op: opRun, class: newClass(set), min: n.min, max: n.max, greed: n.greed})
		return
	}
	if n.greed == possessive {
		c.emitNode(&node{kind: atomicNode, parts: []*node{{kind: repeatNode, parts: n.parts, min: n.min, max: n.max}}})
		return
	}
	for i := 0; i < n.min && c.err == nil; i++ {
		c.emitNode(body)
	}
	var exits []int
	for i := n.min; i < n.max && c.err == nil; i++ {
		split := c.emit(instruction{op: opSplit})
		if exits = append(exits, split); canBeEmpty(body) { // as in Java, an empty round counts and is the last
			began := c.mark()
			c.emitNode(body)
			exits = append(exits, c.emit(instruction{op: opProgress, slot: began}))
		} else {
			c.emitNode(body)
		}
		if n.max == unbounded {
			c.emit(instruction{op: opJump, first: split})
			break
		}
	}
	for _, at := range exits {
		exit := &c.program[at]
		if exit.first, exit.second = len(c.program), at+1; exit.op == opSplit && n.greed == greedy {
			exit.first, exit.second = exit.second, exit.first
		}
	}
}

func canBeEmpty(n *node) bool {
	switch n.kind {
	case textNode, setNode:
		return false
	case lookNode, boundaryNode, referenceNode:
		return true
	}
	empty := 0
	for _, part := range n.parts {
		if canBeEmpty(part) {
			empty++
		}
	}
	return empty == len(n.parts) || n.kind == choiceNode && empty > 0 || n.kind == repeatNode && n.min == 0
}

// longest bounds the bytes that a node matches.
func longest(n *node) (bytes int) {
	switch n.kind {
	case textNode:
		return len(n.text)
	case setNode:
		return utf8.UTFMax
	case referenceNode:
		return unbounded
	case repeatNode:
		return min(longest(n.parts[0])*n.max, unbounded)
	}
	for _, part := range n.parts {
		bytes = min(bytes+longest(part), unbounded)
	}
	return bytes
}
