package results

import (
	"io"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// WriteBenchmarks prints every sample in Go's benchmark format, for benchstat.
func WriteBenchmarks(w io.Writer, run *Run) error {
	result := benchfmt.Result{Iters: 1}
	for _, pair := range [][2]string{
		{"goos", run.Machine.OS}, {"goarch", run.Machine.Arch}, {"cpu", run.Machine.CPU}, {"pkg", run.Suite},
	} {
		if pair[1] != "" {
			result.Config = append(result.Config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
		}
	}
	out := benchfmt.NewWriter(w)
	for i := range run.Cases {
		c := &run.Cases[i]
		result.Name = benchfmt.Name("Query/name=" + strings.Join(strings.Fields(c.ID()), "_"))
		for _, sample := range c.Samples {
			result.Values = append(result.Values[:0], benchfmt.Value{Value: float64(sample.Wall), Unit: "ns/op"})
			if sample.CPU > 0 {
				result.Values = append(result.Values, benchfmt.Value{Value: float64(sample.CPU), Unit: "cpu-ns/op"})
			}
			if sample.AllocBytes > 0 {
				result.Values = append(result.Values, benchfmt.Value{Value: float64(sample.AllocBytes), Unit: "B/op"})
			}
			if err := out.Write(&result); err != nil {
				return err
			}
		}
	}
	return nil
}
