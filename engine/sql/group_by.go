package sql

import "slices"

// maxGroupingSets bounds a GROUP BY clause, whose CUBE doubles the sets with each column.
const maxGroupingSets = 4096

func (p *parser) groupBy() *GroupBy {
	g := &GroupBy{Pos: p.pos()}
	p.expect("group", "by")
	if after := p.ahead(1); p.is("all") && (after.kind != symbolToken || after.key == ")" || after.key == ";") {
		p.next()
		g.All = true
		return g
	}
	analytic := false
	factors := list(p, func() [][]Expr {
		if !p.startsGroupingSets() {
			return [][]Expr{p.groupingSet(g)}
		}
		analytic = true
		return p.groupingSets(g)
	})
	singles := func() [][]Expr { return slices.Concat(factors...) }
	switch {
	case p.accept("with", "rollup"):
		g.Sets = p.rollup(singles())
	case p.accept("with", "cube"):
		g.Sets = p.cube(singles())
	case p.is("grouping", "sets"):
		g.Sets = p.groupingSets(g)
	case analytic:
		g.Sets = p.product(factors)
	}
	return g
}

func (p *parser) startsGroupingSets() bool {
	return p.is("rollup", "(") || p.is("cube", "(") || p.is("grouping", "sets")
}

// groupingSets reads ROLLUP, CUBE or GROUPING SETS and spells out its sets.
func (p *parser) groupingSets(g *GroupBy) [][]Expr {
	set := func() []Expr { return p.groupingSet(g) }
	switch {
	case p.accept("rollup"):
		return p.rollup(enclosed(p, set))
	case p.accept("cube"):
		return p.cube(enclosed(p, set))
	}
	p.expect("grouping", "sets")
	count := 0
	return slices.Concat(enclosed(p, func() [][]Expr {
		var sets [][]Expr
		if p.startsGroupingSets() {
			sets = p.groupingSets(g)
		} else {
			sets = [][]Expr{set()}
		}
		count += len(sets)
		p.tooManySets(count)
		return sets
	})...)
}

// groupingSet reads (), an expression or a parenthesised list, and notes the expressions in g.
func (p *parser) groupingSet(g *GroupBy) []Expr {
	if p.accept("(", ")") {
		return nil
	}
	set := Items(p.expr())
	g.Exprs = append(g.Exprs, set...)
	return set
}

// Items returns the items of a *Tuple, or else e alone.
func Items(e Expr) []Expr {
	if tuple, ok := e.(*Tuple); ok {
		return tuple.Items
	}
	return []Expr{e}
}

func (p *parser) rollup(sets [][]Expr) [][]Expr {
	if p.tooManySets(len(sets) + 1) {
		return nil
	}
	all := slices.Concat(sets...)
	prefixes := [][]Expr{all}
	for _, set := range slices.Backward(sets) {
		all = all[:len(all)-len(set)]
		prefixes = append(prefixes, all)
	}
	return prefixes
}

func (p *parser) cube(sets [][]Expr) [][]Expr {
	factors := make([][][]Expr, len(sets))
	for i, set := range sets {
		factors[i] = [][]Expr{set, nil}
	}
	return p.product(factors)
}

// product returns every way to join one set from each factor.
func (p *parser) product(factors [][][]Expr) [][]Expr {
	const maxColumns = 64 // one bit of grouping_id() each
	sets := [][]Expr{nil}
	for _, factor := range factors {
		if p.tooManySets(len(sets) * len(factor)) {
			return nil
		}
		var next [][]Expr
		for _, left := range sets {
			for _, right := range factor {
				if len(left)+len(right) > maxColumns {
					p.fail(p.pos().Errorf("GROUPING_SIZE_LIMIT_EXCEEDED", "A grouping set may have at most %d columns.", maxColumns))
					return nil
				}
				next = append(next, slices.Concat(left, right))
			}
		}
		sets = next
	}
	return sets
}

func (p *parser) tooManySets(count int) bool {
	if count > maxGroupingSets {
		p.fail(p.pos().Errorf("GROUPING_SIZE_LIMIT_EXCEEDED", "GROUP BY may spell out at most %d grouping sets.", maxGroupingSets))
	}
	return p.err != nil
}
