package text

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/aqebench/aqebench/engine/types"
)

// Example is a value and where it stands. The zero Example is none.
type Example struct {
	Text   string
	File   int32
	Offset int64
}

// Column follows a column's values in every spelling that reads them all.
type Column struct {
	candidates []candidate
	// usual holds values that can change no candidate, so that a clean column costs one test a value.
	usual Guess
	// Values counts those that were read. strays counts the others, less repeats of the first.
	Values, strays int64
	stray, spelled Example
	// hasComma and hasBothMarks say that a number had a comma, and one a point too.
	hasComma, hasBothMarks bool
	scratch                []byte
}

type candidate struct {
	*Spelling
	Guess
	// digest is the same for two candidates that read every value alike.
	digest uint64
}

// NewColumn returns a column that has no values yet.
func NewColumn(spellings []*Spelling) Column {
	c := Column{candidates: make([]candidate, len(spellings))}
	for i, s := range spellings {
		c.candidates[i].Spelling = s
	}
	return c
}

// IsText reports whether so many values are neither numbers nor dates that the rest need not be looked at.
func (c *Column) IsText() bool { return c.strays > 8 && c.strays > c.Values }

// IsTyped reports whether most values are numbers, dates or booleans.
func (c *Column) IsTyped() bool { return c.Values > c.strays || c.Values > 0 && c.strays == 0 }

// IsOnlyStray reports whether a value is all that keeps the column from having a type.
func (c *Column) IsOnlyStray(value string) bool { return c.strays == 1 && c.stray.Text == value }

// Add takes in a value that is not NULL.
func (c *Column) Add(value []byte, offset int64) {
	switch {
	case c.usual.holds(value):
		c.Values++
	case view(value) == c.stray.Text:
	case c.narrow(value, offset):
		c.Values++
	default:
		if c.strays++; c.strays == 1 {
			c.stray = Example{Text: string(value), Offset: offset}
		}
	}
}

// narrow drops the candidates that cannot read a value, unless none can.
func (c *Column) narrow(value []byte, offset int64) bool {
	kept, rewritten := c.candidates[:0], false
	for _, next := range c.candidates {
		var ok bool
		if c.scratch, ok = next.Plain(c.scratch[:0], value); !ok {
			continue
		}
		if next.Add(c.scratch); next.kind != types.String {
			next.digest += xxhash.Sum64(c.scratch)
			kept, rewritten = append(kept, next), rewritten || !bytes.Equal(c.scratch, value)
		}
	}
	if len(kept) == 0 {
		return false
	}
	if rewritten && c.spelled.Text == "" {
		c.spelled = Example{Text: string(value), Offset: offset}
	}
	if bytes.IndexByte(value, ',') >= 0 {
		c.hasComma, c.hasBothMarks = true, c.hasBothMarks || bytes.IndexByte(value, '.') >= 0
	}
	c.candidates, c.usual = kept, Guess{}
	if first := kept[0]; first.Spelling == plain && (first.kind != types.Double || !slices.ContainsFunc(kept, hasDecimalComma)) {
		c.usual = first.Guess
	}
	return true
}

func hasDecimalComma(c candidate) bool { return c.decimalComma }

// Merge takes in what other has seen of a file.
func (c *Column) Merge(other *Column, file int32) {
	kept := c.candidates[:0]
	for _, own := range c.candidates {
		if i := other.find(own.Spelling); i >= 0 {
			own.Merge(other.candidates[i].Guess)
			if own.digest += other.candidates[i].digest; own.kind != types.String {
				kept = append(kept, own)
			}
		}
	}
	if c.stray.Text != "" && c.stray.Text == other.stray.Text {
		c.strays--
	}
	c.candidates, c.Values, c.strays = kept, c.Values+other.Values, c.strays+other.strays
	c.stray, c.spelled = cmp.Or(c.stray, other.stray.in(file)), cmp.Or(c.spelled, other.spelled.in(file))
	c.hasComma, c.hasBothMarks = c.hasComma || other.hasComma, c.hasBothMarks || other.hasBothMarks
}

func (e Example) in(file int32) Example {
	if e.Text != "" {
		e.File = file
	}
	return e
}

func (c *Column) find(s *Spelling) int {
	return slices.IndexFunc(c.candidates, func(c candidate) bool { return c.Spelling == s })
}

// Setting is what is known of a column beside its values.
type Setting struct {
	// Listed is the type that the user gave it, if any.
	Listed types.Type
	// CommasLikely says that the file is of a kind that often has decimal commas, and CommasSure that it has them.
	CommasLikely, CommasSure bool
}

// Reading is how to read a column.
type Reading struct {
	Type types.Type
	// Spelling is nil for the plain one.
	Spelling *Spelling
	// Unsettled says that further values could still change the Spelling or end the Doubt.
	Unsettled bool
	// Doubt, if set, is the rest of a sentence about Example, and Fix says how to settle it.
	Example    Example
	Doubt, Fix string
}

// HasDecimalCommas reports whether the column's numbers have them.
func (r Reading) HasDecimalCommas() bool { return r.Spelling != nil && r.Spelling.decimalComma }

// Reading chooses a spelling only where the values, or the user, leave no other.
func (c *Column) Reading(s Setting) Reading {
	listed := s.Listed.Kind != types.Null
	raw := Reading{Type: s.Listed}
	if !listed {
		raw.Type = types.Of(types.String)
	}
	doubt := func(e Example, doubt, fix string) Reading {
		raw.Example, raw.Doubt, raw.Fix = e, doubt, fix
		return raw
	}
	switch {
	case s.Listed.IsBytes():
		return raw
	case !listed && c.strays > 0 && c.IsTyped():
		return doubt(c.stray, "is unlike the numbers or dates around it", "correct it, or give it as the option nullValue of CREATE TEMP VIEW")
	case !listed && (c.strays > 0 || c.Values == 0):
		raw.Unsettled = c.strays == 0
		return raw
	}
	left := c.contenders(s)
	if len(left) == 0 && listed {
		return raw // the scan will name the value
	} else if len(left) == 0 {
		return doubt(c.spelled, "is not written like all the other values", "write them alike")
	}
	best := left[0]
	chosen := Reading{Type: s.Listed, Spelling: best.Spelling}
	if !listed {
		chosen.Type = best.Type()
	}
	rival := slices.IndexFunc(left, func(other candidate) bool { return other.digest != best.digest })
	switch {
	case best.given:
		return chosen
	case best.Spelling == plain:
		if raw.Type = chosen.Type; rival < 0 || best.kind != types.Double || listed || !s.CommasLikely {
			return raw
		}
		fallthrough
	case rival >= 0 && best.formatOf == nil:
		raw.Unsettled = true
		return doubt(c.spelled, "may have a mark of thousands or of a fraction", giveOption+"locale, such as 'en-US' or 'de-DE'")
	case rival >= 0:
		raw.Unsettled = true
		return doubt(c.spelled, "may have the day or the month first", best.formatAdvice(c.spelled))
	case best.unsure != "" && best.formatOf != nil:
		return doubt(c.spelled, best.unsure, best.formatAdvice(c.spelled))
	case listed:
	case best.unsure != "":
		return doubt(c.spelled, best.unsure, listType)
	case best.decimalComma && c.hasComma && !s.CommasLikely && !s.CommasSure && !c.hasBothMarks:
		return doubt(c.spelled, "may be a number with a decimal comma, or a list", listType)
	case best.decimalComma && !c.hasComma && !s.CommasSure:
		return doubt(c.spelled, "may be a number with points between its thousands, or an address or version", listType)
	}
	// Candidates that agree so far, as on 1/1/2024, may part at the next value.
	chosen.Unsettled = slices.ContainsFunc(left[1:], func(other candidate) bool {
		return other.decimalComma != best.decimalComma || other.monthFirst != best.monthFirst
	})
	return chosen
}

// contenders returns the candidates that the Setting leaves, best first.
func (c *Column) contenders(s Setting) []candidate {
	var asIs Guess
	if i := c.find(plain); i >= 0 {
		asIs = c.candidates[i].Guess
	}
	thousandsPoints := s.CommasSure && asIs.kind == types.Double && slices.ContainsFunc(c.candidates, hasDecimalComma)
	return slices.DeleteFunc(slices.Clone(c.candidates), func(other candidate) bool {
		switch {
		case thousandsPoints:
			return !other.decimalComma
		case s.Listed.Kind == types.Null: // as in Spark, 20240229 is a number before it is a date
			return other.given && types.Of(asIs.kind).IsNumeric()
		}
		// A listed int does not make a thousand of 1.000.
		return !other.suits(s.Listed) || other.decimalComma && asIs.kind == types.Double
	})
}

const (
	giveOption = "give CREATE TEMP VIEW the option "
	listType   = "list its type in CREATE TEMP VIEW"
)

func (c candidate) formatAdvice(e Example) string {
	if c.kind == types.Timestamp {
		return fmt.Sprintf("%stimestampFormat, such as '%s H:mm:ss'", giveOption, c.formatOf(e.Text))
	}
	return fmt.Sprintf("%sdateFormat, such as '%s'", giveOption, c.formatOf(e.Text))
}
