package golden

import (
	"fmt"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results"
)

func describeReads(stages []results.Stage) string {
	var text strings.Builder
	for _, stage := range stages {
		text.WriteString(describeShuffle(stage.String(), stage.Shuffle))
	}
	return text.String()
}

// describeShuffle writes a line for each reading task. Tasks that take equal runs of partitions, one after another, share a line.
func describeShuffle(name string, s *results.Shuffle) string {
	size := func(bytes int64) string { return conf.FormatSize(float64(bytes)) }
	var text strings.Builder
	sizes := s.ReadSizes()
	fmt.Fprintf(&text, "%s: maps=%d partitions=%d size=%s tasks=%d\n", name, s.MapTasks, len(s.BytesByPartition), size(s.Bytes()), len(sizes))
	for first := 0; first < len(s.Read); {
		read, last := s.Read[first], first
		for last+1 < len(s.Read) && follows(s.Read[last], s.Read[last+1]) && sizes[last+1] == sizes[first] {
			last++
		}
		fmt.Fprintf(&text, "  partitions [%d, %d)", read[0], s.Read[last][1])
		if read[2] != 0 || read[3] != s.MapTasks {
			fmt.Fprintf(&text, " of maps [%d, %d)", read[2], read[3])
		}
		if text.WriteString(": "); last > first {
			fmt.Fprintf(&text, "%d tasks of ", last-first+1)
		}
		text.WriteString(size(sizes[first]) + "\n")
		first = last + 1
	}
	return text.String()
}

// follows reports whether b starts where a ends, and is as many partitions of the same maps.
func follows(a, b results.BlockRange) bool {
	return b == results.BlockRange{a[1], 2*a[1] - a[0], a[2], a[3]}
}
