package engine_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/aqebench/aqebench/engine"
)

var clicks = arrow.NewSchema([]arrow.Field{{Name: "page", Type: arrow.BinaryTypes.String}, {Name: "ms", Type: arrow.PrimitiveTypes.Int64}}, nil)

func clickBatch(rows string) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, clicks, strings.NewReader(rows))
	if err != nil {
		log.Fatal(err)
	}
	return batch
}

func Example() {
	session, err := engine.Open(engine.Options{Settings: map[string]string{"spark.default.parallelism": "4"}})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // It only drops the tables.

	batch := clickBatch(`[{"page": "home", "ms": 30}, {"page": "cart", "ms": 80}, {"page": "home", "ms": 50}]`)
	if err := session.RegisterRecords("clicks", clicks, []arrow.RecordBatch{batch}); err != nil {
		log.Fatal(err)
	}
	result, err := session.SQL(context.Background(), "SELECT page, sum(ms) AS total FROM clicks GROUP BY page ORDER BY page")
	if err != nil {
		log.Fatal(err)
	}
	for _, batch := range result.Batches() {
		fmt.Println(batch.Column(0), batch.Column(1))
	}
	fmt.Println(result.Query.FiredRules())
	// Output:
	// ["cart" "home"] [80 80]
	// [CoalesceShufflePartitions]
}

func ExampleSession_Stream() {
	session, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if _, err := session.SQL(ctx, "CREATE TEMP VIEW owners AS VALUES ('home', 'web'), ('cart', 'shop') AS t(page, team)"); err != nil {
		log.Fatal(err)
	}
	stream := engine.RecordStream("clicks", slices.Values([]arrow.RecordBatch{
		clickBatch(`[{"page": "home", "ms": 30}, {"page": "cart", "ms": 900}]`),
		clickBatch(`[{"page": "home", "ms": 700}]`),
	}))
	for result, err := range session.Stream(ctx, stream, "SELECT team, ms FROM clicks JOIN owners USING (page) WHERE ms > 500") {
		if err != nil {
			log.Fatal(err)
		}
		for row := range result.Rows() {
			fmt.Println(*row[0], *row[1])
		}
	}
	// Output:
	// shop 900
	// web 700
}
