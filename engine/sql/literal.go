package sql

import (
	"encoding/hex"
	"strings"
)

// literal reads a constant, or returns nil if none comes next.
func (p *parser) literal() Expr {
	t, after := p.peek(), p.ahead(1)
	switch {
	case t.kind == stringToken:
		return &Literal{Pos: t.Pos, Type: "string", Text: p.text()}
	case t.kind == numberToken:
		return number(t.Pos, p.next().text)
	case t.key == "-" && after.kind == numberToken:
		return number(t.Pos, p.next().text+p.next().text)
	case p.accept("null"):
		return &Literal{Pos: t.Pos, Type: "null"}
	case t.key == "true", t.key == "false":
		return &Literal{Pos: t.Pos, Type: "boolean", Text: p.next().key}
	case t.key == "interval" && p.startsAmount(1):
		return p.interval()
	case after.kind != stringToken:
		return nil
	}
	switch t.key {
	case "date", "time", "timestamp", "timestamp_ltz", "timestamp_ntz":
		return &Literal{Pos: t.Pos, Type: p.next().key, Text: p.text()}
	case "x":
		p.next()
		digits := p.text()
		value, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
		if err != nil {
			p.fail(t.Errorf("INVALID_TYPED_LITERAL", "X'%s' is not hexadecimal.", digits))
		}
		return &Literal{Pos: t.Pos, Type: "binary", Text: string(value)}
	}
	return nil
}

var numberSuffixes = map[string]string{"y": "tinyint", "s": "smallint", "l": "bigint", "f": "float", "d": "double", "bd": "decimal"}

func number(pos Pos, text string) *Literal {
	digits := strings.TrimRight(text, "yYsSlLfFdDbB")
	literal := &Literal{Pos: pos, Type: numberSuffixes[strings.ToLower(text[len(digits):])], Text: digits}
	switch {
	case literal.Type != "":
	case strings.ContainsAny(digits, "eE"):
		literal.Type = "double"
	case strings.Contains(digits, "."):
		literal.Type = "decimal"
	default:
		literal.Type = "integer"
	}
	return literal
}

var intervalUnits = wordSet("year month week day hour minute second millisecond microsecond")

func intervalUnit(word string) string {
	if unit := strings.TrimSuffix(word, "s"); intervalUnits[unit] {
		return unit
	}
	return ""
}

// startsAmount reports whether an interval's amount stands n tokens ahead. A signed one needs its
// unit after it, or "INTERVAL 1 DAY - 2" would take the 2.
func (p *parser) startsAmount(n int) bool {
	signed := p.ahead(n).key == "-" || p.ahead(n).key == "+"
	if signed {
		n++
	}
	kind := p.ahead(n).kind
	return (kind == numberToken || kind == stringToken) && (!signed || intervalUnit(p.ahead(n+1).key) != "")
}

func (p *parser) interval() Expr {
	interval := &Interval{Pos: p.next().Pos}
	if p.peek().kind == stringToken && intervalUnit(p.ahead(1).key) == "" {
		p.intervalText(interval, p.text())
		return interval
	}
	for p.startsAmount(0) {
		negative := p.acceptAny("-", "+") == "-"
		amount := strings.TrimSpace(p.next().text)
		if negative {
			var wasNegative bool
			if amount, wasNegative = strings.CutPrefix(strings.TrimPrefix(amount, "+"), "-"); !wasNegative {
				amount = "-" + amount
			}
		}
		interval.Parts = append(interval.Parts, IntervalPart{Amount: amount, Unit: p.unit()})
	}
	if len(interval.Parts) == 1 && p.accept("to") {
		interval.To = p.unit()
	}
	return interval
}

func (p *parser) unit() string {
	unit := intervalUnit(p.peek().key)
	if unit == "" {
		p.expected("an interval's unit, such as DAY")
	}
	p.next()
	return unit
}

// intervalText reads the form with the units inside the string: INTERVAL '1 day 2 hours'.
func (p *parser) intervalText(interval *Interval, text string) {
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "interval "))
	for ; len(words) >= 2 && intervalUnit(words[1]) != ""; words = words[2:] {
		interval.Parts = append(interval.Parts, IntervalPart{Amount: words[0], Unit: intervalUnit(words[1])})
	}
	if len(words) > 0 || interval.Parts == nil {
		p.fail(interval.Errorf("INVALID_TYPED_LITERAL", "'%s' is not an interval; write amounts with units, as in '1 day 2 hours'.", text))
	}
}

// typeName reads a type. Which names exist is for package types to say.
func (p *parser) typeName() *TypeName {
	name := &TypeName{Pos: p.pos()}
	var text strings.Builder
	word := strings.ToLower(p.name())
	text.WriteString(word)
	switch {
	case word == "interval" && intervalUnit(p.peek().key) != "":
		if text.WriteString(" " + p.unit()); p.accept("to") {
			text.WriteString(" to " + p.unit())
		}
	case word == "timestamp" && p.accept("without", "time", "zone"):
		text.WriteString("_ntz")
	case p.is("(") && p.ahead(1).kind == numberToken:
		text.WriteString("(" + strings.Join(enclosed(p, func() string { return p.next().text }), ",") + ")")
	case p.is("<") && (word == "array" || word == "map" || word == "struct"):
		for open := 0; p.err == nil; {
			t := p.peek()
			if open += strings.Count(t.key, "<") - strings.Count(t.key, ">"); open > MaxDepth {
				p.fail(t.TooDeep())
			} else if t.kind == endToken {
				p.expected("'>'")
			}
			if text.WriteString(strings.ToLower(p.next().text)); open <= 0 {
				break
			}
		}
	}
	name.Text = text.String()
	return name
}
