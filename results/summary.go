package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/aqebench/aqebench/results/plantext"
)

// Summary is what a history needs of a run: the run without its cases, and a few figures for each.
type Summary struct {
	Run
	Points []Point `json:"points"`
}

// Point is one case's place in a history.
type Point struct {
	Case          string        `json:"case"`
	Wall          time.Duration `json:"wall_ns"`
	Tasks         int           `json:"tasks"`
	ShuffledBytes int64         `json:"shuffled_bytes"`
	// Shape is a checksum of the final plan's shape.
	Shape uint32 `json:"shape"`
}

// summaryFile is a stored Summary. The checksum ties it to the record that it was made from.
type summaryFile struct {
	Summary
	RecordCRC uint32 `json:"record_crc"`
}

// Summary reduces the run to its place in a history.
func (r *Run) Summary() Summary {
	s := Summary{Run: *r}
	s.Cases, s.HotCPU, s.HotAlloc = nil, nil, nil
	for i := range r.Cases {
		c := &r.Cases[i]
		figures := c.Query.Figures()
		s.Points = append(s.Points, Point{
			Case: c.ID(), Wall: c.MedianWall(), Tasks: figures.Tasks, ShuffledBytes: figures.ShuffledBytes,
			Shape: crc32.ChecksumIEEE([]byte(plantext.Shape(c.Query.FinalPlan))),
		})
	}
	return s
}

// ReadSummary loads the summary of the run in a folder, without parsing the record unless that has changed since.
// A folder that holds the summary alone will do.
func ReadSummary(dir string) (Summary, error) {
	path := filepath.Join(dir, SummaryFile)
	var stored summaryFile
	content, err := os.ReadFile(path)
	found := err == nil
	if found {
		err = json.Unmarshal(content, &stored)
		err = CheckFormat(path, stored.Format, err)
	}
	stored.Dir = dir
	checksum, recordErr := checksumOf(filepath.Join(dir, RecordFile))
	if found && errors.Is(recordErr, fs.ErrNotExist) || err == nil && recordErr == nil && checksum == stored.RecordCRC {
		return stored.Summary, err
	}
	run, err := Read(dir)
	if err != nil {
		return Summary{}, err
	}
	return run.Summary(), nil
}

func checksumOf(path string) (uint32, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, f)
	return hash.Sum32(), errors.Join(err, f.Close())
}

// Revision names the run's commit briefly, as git describe would. It is empty for a run outside a repository.
func (r *Run) Revision() string {
	name := fmt.Sprintf("%.10s", r.Commit)
	if r.Dirty {
		name += "-dirty"
	}
	return name
}
