package backend

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aqebench/aqebench/results"
)

func answerOf(sqlType string, rows ...[]*string) results.Answer {
	return (&Result{Columns: []Column{{"a", sqlType}, {"b", sqlType}}, Rows: slices.Values(rows)}).Answer()
}

func row(a, b string) []*string { return []*string{&a, &b} }

func TestAnswerIgnoresOnlyTheOrderOfRows(t *testing.T) {
	ab, cd := row("a", "b"), row("c", "d")
	assert.Equal(t, answerOf("string", ab, cd), answerOf("string", cd, ab))
	assert.NotEqual(t, answerOf("string", ab, ab, cd), answerOf("string", ab, cd, cd))
	assert.NotEqual(t, answerOf("string", ab, cd), answerOf("string", row("a", "d"), row("c", "b")))
	assert.NotEqual(t, answerOf("string", row("ab", "")), answerOf("string", ab))
	assert.NotEqual(t, answerOf("string", row("", "")), answerOf("string", []*string{nil, nil}))
	assert.NotEqual(t, answerOf("decimal(20,2)", row("123456789012.01", "0")), answerOf("decimal(20,2)", row("123456789012.02", "0")))
}

func TestAnswerIgnoresHowDoublesWereSummedOrSpelt(t *testing.T) {
	for count := 1; count < 500; count++ {
		var up, down float64
		for i := range count {
			up, down = up+float64(i)*0.05, down+float64(count-1-i)*0.05
		}
		assert.Equal(t,
			answerOf("double", row(strconv.FormatFloat(up, 'f', -1, 64), "-0.0")),
			answerOf("double", row(strconv.FormatFloat(down, 'E', -1, 64), "0.0")))
	}
	assert.NotEqual(t, answerOf("double", row("1.000001", "NaN")), answerOf("double", row("1.0", "NaN")))
	assert.NotEqual(t, answerOf("double", row("Infinity", "1")), answerOf("double", row("-Infinity", "1")))
}
