package ci

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/results"
)

const baselineFile = "baseline.yaml"

// baseline is a run without its timings and profiles, small enough to commit and to review.
type baseline struct {
	Format int    `yaml:"format"`
	Suite  string `yaml:"suite"`
	Engine string `yaml:"engine"`
	// SlowdownAccepted is when a time regression was accepted. It excuses the commits that change it.
	SlowdownAccepted time.Time   `yaml:"slowdown_accepted,omitempty"`
	Cases            []caseFacts `yaml:"cases"`
}

// races reports whether the engine can run one query in several ways.
func (b *baseline) races() bool { return b.Engine != results.LocalEngine }

// differsFrom reports whether b holds a case, and expects something else of it than other does.
func (b *baseline) differsFrom(other *baseline, id string) bool {
	find := func(in *baseline) *caseFacts {
		if i := slices.IndexFunc(in.Cases, func(c caseFacts) bool { return c.ID == id }); i >= 0 {
			return &in.Cases[i]
		}
		return nil
	}
	own := find(b)
	return own != nil && !reflect.DeepEqual(own, find(other))
}

func readBaseline(dir string) (*baseline, error) {
	path := filepath.Join(dir, baselineFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b := &baseline{}
	err = yaml.Unmarshal(content, b)
	for _, c := range b.Cases {
		if err == nil && len(c.Outcomes) == 0 {
			err = fmt.Errorf("case %q has no outcome", c.ID)
		}
	}
	return b, results.CheckFormat(path, b.Format, err)
}

func (b *baseline) write(dir string) error {
	content := bytes.NewBufferString("# What the exact gate expects. Written by aqebench compare --accept.\n")
	encoder := yaml.NewEncoder(content)
	encoder.SetIndent(2)
	if err := encoder.Encode(b); err != nil {
		return err
	}
	return replace.File(filepath.Join(dir, baselineFile), content.Bytes())
}
