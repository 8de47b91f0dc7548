package tpch

import (
	"embed"
	"encoding/json"
	"fmt"
)

// queryCount is the number of queries, which count from 1.
const queryCount = 22

//go:embed queries/*.sql answers.json
var files embed.FS

// Query is one of the 22 queries.
type Query struct {
	// Name is q01 to q22.
	Name, SQL string
	// Answer is the right one for the data that HasAnswers.
	Answer Answer
}

// Answer is a query's rows as text, in order and in Spark's result types. A large one has only their count and digest.
type Answer struct {
	Rows   [][]string `json:"rows"`
	Count  int64      `json:"count"`
	Digest string     `json:"digest"`
}

// HasAnswers is the data set that the answers are for.
var HasAnswers = Data{Scale: 1}

// Queries returns the queries with the given numbers, or all of them if none is given.
func Queries(numbers ...int) ([]Query, error) {
	text, err := files.ReadFile("answers.json")
	if err != nil {
		return nil, err
	}
	var answers map[string]Answer
	if err := json.Unmarshal(text, &answers); err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		for i := range queryCount {
			numbers = append(numbers, i+1)
		}
	}
	queries := make([]Query, len(numbers))
	for i, number := range numbers {
		name := fmt.Sprintf("q%02d", number)
		sql, err := files.ReadFile("queries/" + name + ".sql")
		if err != nil {
			return nil, fmt.Errorf("there is no query %d; they go from 1 to %d", number, queryCount)
		}
		queries[i] = Query{name, string(sql), answers[name]}
	}
	return queries, nil
}
