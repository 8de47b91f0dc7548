// Package querygen generates tables, queries and settings for the property tests in this folder.
//
// Every query has one right answer, whatever the plan: it cannot fail, sums no floating-point numbers,
// and takes a limit or numbers rows only under an order in which ties are equal rows.
//
// Rapid draws only a query's outline, and each part of the outline is filled in from a seed of its own.
// So shrinking can drop or simplify one part without changing the rest.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"pgregory.net/rapid"
)

// Case is a few tables and queries over them.
type Case struct {
	// ANSI is the mode that the queries were written for. Without it they may overflow.
	ANSI    bool
	Tables  []Table
	Queries []Query
}

// Query is a query and the configurations to try it under.
type Query struct {
	SQL string
	// Ordered says that the order of the rows is part of the answer.
	Ordered bool
	// Configs are one that decides as Spark does and one of the max preset. OnSpark holds only what a Spark session can set.
	Configs []Config
	OnSpark Config
}

// GoString keeps rapid's log of a failure short, since the golden file says the rest.
func (c Case) GoString() string {
	return fmt.Sprintf("%d tables and %d queries", len(c.Tables), len(c.Queries))
}

const maxDepth = 2

// Cases generates cases of the given number of queries.
func Cases(queries int) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		salt := rapid.Uint64().Draw(t, "salt")
		c := Case{ANSI: rapid.Bool().Draw(t, "ansi")}
		for i := range 4 {
			c.Tables = append(c.Tables, drawTable(t, "t"+strconv.Itoa(i), salt+uint64(i)))
		}
		for i := range queries {
			o := outlines(maxDepth).Draw(t, "outline").cut(heads(t, maxDepth))
			c.Queries = append(c.Queries, c.query(o, salt*uint64(queries)+uint64(i), rapid.Uint64().Draw(t, "settings")))
		}
		return c
	})
}

func (c Case) query(o outline, salt, settingsSeed uint64) Query {
	w := &writer{tables: c.Tables, ansi: c.ANSI, salt: salt}
	var q Query
	q.SQL, q.Ordered = w.statement(o)
	d := newDice(settingsSeed, salt)
	q.Configs = []Config{anyConfig(d, c.ANSI, d.word("spark", "spark", "spark", "databricks")), anyConfig(d, c.ANSI, "max")}
	q.OnSpark = sparkConfig(d, c.ANSI)
	return q
}

// outline is one SELECT and those that it reads. Where it needs more inputs than it has, it reads tables.
type outline struct {
	seed uint64
	// detail, from 0 to 4, bounds its joins, columns and expressions. At 0 it is only its first input.
	detail int
	inputs []outline
}

func outlines(depth int) *rapid.Generator[outline] {
	return rapid.Custom(func(t *rapid.T) outline {
		o := outline{seed: rapid.Uint64().Draw(t, "seed"), detail: heads(t, 4)}
		if depth > 0 {
			o.inputs = rapid.SliceOfN(outlines(depth-1), 0, 3).Draw(t, "inputs")
		}
		return o
	})
}

// cut drops the inputs below a depth.
func (o outline) cut(depth int) outline {
	kept := outline{seed: o.seed, detail: o.detail}
	for _, input := range o.inputs {
		if depth > 0 {
			kept.inputs = append(kept.inputs, input.cut(depth-1))
		}
	}
	return kept
}

// heads tosses coins. Shrinking turns them to tails one by one.
func heads(t *rapid.T, coins int) (count int) {
	for range coins {
		if rapid.Bool().Draw(t, "coin") {
			count++
		}
	}
	return count
}

// dice makes the even choices that rapid's generators, which favour small values, do not.
type dice struct{ *rand.Rand }

func newDice(seed, salt uint64) dice { return dice{rand.New(rand.NewPCG(seed, salt))} }

func (d dice) percent(p int) bool { return d.IntN(100) < p }

func (d dice) word(choices ...string) string { return pick(d, choices) }

func pick[T any](d dice, choices []T) T { return choices[d.IntN(len(choices))] }
