// Package bench runs a suite of queries under variants of the settings, on any back end,
// checks their answers and makes the run record.
package bench

import (
	"slices"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// Suite is a list of cases, each to be run under every variant.
type Suite struct {
	Name     string
	Cases    []Case
	Variants []Variant
}

// Case is a query with its tables and settings.
type Case struct {
	Name string
	// SQL is a query, or a script whose last query is measured.
	SQL   string
	Setup backend.Setup
	// Check, if set, has the rows of SQL written to a temporary folder. It then gives the answer, from the table "written".
	Check string
	// Want is the right answer, and WantRows the right rows in order. Without either, the variants must agree.
	Want     *results.Answer
	WantRows [][]string
}

// Variant is a name for some settings, which override the case's and the user's.
type Variant struct {
	Name     string
	Settings map[string]string
	// Without, if set, is the rule that the settings switch off.
	// The variant is then left out of a case in whose first variant that rule did not fire.
	Without string
}

// AQE returns the variant with adaptive execution on or off.
func AQE(on bool) Variant {
	if on {
		return Variant{Name: results.AQEOn, Settings: map[string]string{conf.Adaptive.Key: "true"}}
	}
	return Variant{Name: results.AQEOff, Settings: map[string]string{conf.Adaptive.Key: "false"}}
}

// Ablations returns a variant for each rule, with adaptive execution on but for that rule.
func Ablations() (variants []Variant) {
	for _, rule := range aqe.Rules() {
		variants = append(variants, Variant{results.WithoutPrefix + rule.Name, backend.Merge(AQE(true).Settings, rule.Off), rule.Name})
	}
	return variants
}

// Verdict says what the answers of a suite that ran without failure were checked against.
func Verdict(s Suite) string {
	switch {
	case !slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Want == nil && c.WantRows == nil }):
		return "Every answer matches the committed one."
	case slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Name == results.AQEOn }) &&
		slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Name == results.AQEOff }):
		return "Every answer is the same with AQE on and off."
	}
	return "Answers were compared only between runs; --aqe on,off checks one against the other."
}
