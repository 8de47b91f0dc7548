package expr

import (
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/types"
)

// String returns e as Spark's plans show it, with column ids.
func (e *Expr) String() string { return e.Text(nil) }

// Text returns e as Spark's plans show it. If special is not nil it may give the text of any node; "" leaves the default.
func (e *Expr) Text(special func(*Expr) string) string {
	p := printer{special: special}
	p.write(e)
	return p.String()
}

type printer struct {
	strings.Builder
	special func(*Expr) string
}

var infixOperators = map[string]string{
	And: "AND", Or: "OR", Equal: "=", NullSafeEqual: "<=>", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=",
	"+": "+", "-": "-", "*": "*", "/": "/", "%": "%", "div": "div", "&": "&", "|": "|", "^": "^",
}

func (p *printer) write(e *Expr) {
	if p.special != nil {
		if text := p.special(e); text != "" {
			p.WriteString(text)
			return
		}
	}
	switch e.Kind {
	case Column:
		p.WriteString(columnText(e))
	case Variable:
		p.WriteString("lambda " + e.Name)
	case Outer:
		p.WriteString("outer(" + columnText(e) + ")")
	case Literal:
		p.WriteString(literalText(e))
	case Alias:
		p.wrap("", e.Args[0], " AS "+columnText(e))
	case Subquery:
		fmt.Fprintf(p, "%s#%d", e.Name, e.Plan.Number())
		p.list(" [", e.Args, ", ", "]")
	case Call:
		p.call(e)
	default:
		p.aggregate(e)
	}
}

func (p *printer) call(e *Expr) {
	if symbol, ok := infixOperators[e.Name]; ok {
		p.list("(", e.Args, " "+symbol+" ", ")")
		return
	}
	switch e.Name {
	case Not:
		p.wrap("NOT ", e.Args[0], "")
	case "negative":
		p.wrap("-", e.Args[0], "")
	case "~":
		p.wrap("~", e.Args[0], "")
	case Like:
		p.list("", e.Args[:2], " LIKE ", "")
		if len(e.Args) > 2 {
			p.wrap(" ESCAPE '", e.Args[2], "'")
		}
	case In:
		p.write(e.Args[0])
		p.list(" IN (", e.Args[1:], ",", ")")
	case Cast:
		if e.Mode == Try {
			p.WriteString("try_")
		}
		p.wrap("cast(", e.Args[0], " as "+e.Type.String()+")")
	case Case:
		p.WriteString("CASE")
		for i := 0; i+1 < len(e.Args); i += 2 {
			p.list(" WHEN ", e.Args[i:i+2], " THEN ", "")
		}
		if last := e.Args[len(e.Args)-1]; last.Kind != Literal || !last.Value.Null {
			p.wrap(" ELSE ", last, "")
		}
		p.WriteString(" END")
	default:
		p.list(e.Name+"(", e.Args, ", ", ")")
	}
}

func (p *printer) aggregate(e *Expr) {
	open := e.Name + "("
	if e.Distinct {
		open += "distinct "
	}
	p.list(open, e.Args, ", ", ")")
	if e.IgnoreNulls {
		p.WriteString(" ignore nulls")
	}
	if e.Filter != nil {
		p.wrap(" FILTER (WHERE ", e.Filter, ")")
	}
}

func (p *printer) wrap(before string, e *Expr, after string) { p.list(before, []*Expr{e}, "", after) }

func (p *printer) list(before string, list []*Expr, separator, after string) {
	p.WriteString(before)
	for i, e := range list {
		if i > 0 {
			p.WriteString(separator)
		}
		p.write(e)
	}
	p.WriteString(after)
}

func columnText(e *Expr) string {
	if e.Type.Kind == types.BigInt {
		return fmt.Sprintf("%s#%dL", e.Name, e.ID)
	}
	return fmt.Sprintf("%s#%d", e.Name, e.ID)
}

// lineEscaper keeps a literal on its node's line of a plan.
var lineEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func literalText(e *Expr) string {
	switch {
	case e.Value.Null:
		return "null"
	case e.Type.Kind == types.Binary:
		return "0x" + strings.ToUpper(hex.EncodeToString([]byte(e.Value.Str)))
	}
	return lineEscaper.Replace(FormatValue(Env{Zone: time.UTC}, e.Type, e.Value))
}
