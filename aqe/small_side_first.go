package aqe

import (
	"cmp"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// trivialWork is the rows below which a stage costs less than another re-plan would.
const trivialWork = 1000

// schedule returns a test of which exchanges may become stages now. Spark starts all that can.
// This rule starts only the cheapest, and any equal to it, so the others can still be filtered, or spared their shuffle.
// A side that no predicate has thinned out waits for those that one has, since it can filter nothing and may yet be filtered.
func (l *loop) schedule() func(exchange *plan.Node) bool {
	all := func(*plan.Node) bool { return true }
	if !l.adaptive || !conf.SmallSideFirst.Get(l.Settings) {
		return all
	}
	type candidate struct {
		exchange *plan.Node
		work     float64
		rank     int // 1 if it will filter nothing
	}
	var ready []candidate
	var walk func(n *plan.Node, filtered bool) (finished bool)
	walk = func(n *plan.Node, filtered bool) bool {
		if plan.Is[*plan.Broadcast](n) {
			filtered = l.rows.Of(logicalOf(n)).Filtered
		}
		finished := cacheOf(n) == nil
		for _, child := range n.Children {
			finished = walk(child, filtered) && finished
		}
		if stage, ok := plan.As[*plan.Stage](n); ok {
			return stage.Result != nil
		}
		if plan.IsExchange(n) && finished {
			e := l.rows.Of(logicalOf(n))
			c := candidate{exchange: n, work: e.Work}
			if !filtered && !e.Filtered && e.Work > trivialWork {
				c.rank = 1
			}
			ready = append(ready, c)
		}
		return finished && !plan.IsExchange(n)
	}
	if walk(l.physical, false); len(ready) < 2 {
		return all
	}
	first := slices.MinFunc(ready, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.work, b.work)) })
	chosen := first.exchange.Fingerprint()
	ready = slices.DeleteFunc(ready, func(c candidate) bool { return c.exchange.Fingerprint() == chosen })
	if len(ready) > 0 {
		l.log(fired(smallSideFirst, l.nextRef(), "it reads about %s, and runs before %s", count(int64(first.work), "row"), count(len(ready), "other stage")).
			flip(settings{conf.SmallSideFirst.Key: "false"}))
	}
	return func(exchange *plan.Node) bool { return exchange.Fingerprint() == chosen }
}
