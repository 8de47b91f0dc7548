package ci

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"

	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
	"go.yaml.in/yaml/v3"
)

// caseFacts is what the exact gate compares of a case: everything in it is the same on every machine.
type caseFacts struct {
	ID       string            `yaml:"case"`
	Rows     int64             `yaml:"rows"`
	Digest   string            `yaml:"digest"`
	SQL      string            `yaml:"sql"`
	Settings map[string]string `yaml:"settings,omitempty,flow"`
	Outcomes []outcome         `yaml:"outcomes"`
}

// outcome is one way in which a case ran.
type outcome struct {
	// Initial is a checksum of the initial plan's shape, and Text of the whole final plan without its ids.
	Initial string       `yaml:"initial"`
	Text    string       `yaml:"text"`
	Shape   string       `yaml:"shape"`
	Rules   []string     `yaml:"rules,omitempty,flow"`
	Stages  []stageFacts `yaml:"stages"`

	// declined holds the verdicts that explain a failure. A baseline does not keep them.
	declined []results.Decision
}

// stageFacts holds a stage's counts. Those from Partitions on describe the shuffle that it writes, if any.
type stageFacts struct {
	Subquery    int               `yaml:"subquery,omitempty"`
	ID          int               `yaml:"id"`
	Kind        results.StageKind `yaml:"kind"`
	Tasks       int64             `yaml:"tasks"`
	Partitions  int64             `yaml:"partitions,omitempty"`
	Reads       int64             `yaml:"reads,omitempty"`
	Bytes       int64             `yaml:"bytes,omitempty"`
	Largest     int64             `yaml:"largest,omitempty"`
	LargestRead int64             `yaml:"largest_read,omitempty"`
	// Rules fired on this stage's measurements.
	Rules []string `yaml:"rules,omitempty"`
}

func (s stageFacts) ref() results.StageRef { return results.StageRef{Subquery: s.Subquery, ID: s.ID} }

// MarshalYAML puts a stage on one line, so that a baseline's diff reads stage by stage.
func (s stageFacts) MarshalYAML() (any, error) {
	type fields stageFacts
	var node yaml.Node
	err := node.Encode(fields(s))
	node.Style = yaml.FlowStyle
	return &node, err
}

// factsOf reduces a run to a baseline.
func factsOf(run *results.Run) *baseline {
	b := &baseline{Format: results.FormatVersion, Suite: run.Suite, Engine: run.Engine}
	for i := range run.Cases {
		c := &run.Cases[i]
		facts := caseFacts{ID: c.ID(), Rows: c.Answer.Rows, Digest: c.Answer.Digest, SQL: checksum(c.Query.SQL), Settings: c.Query.Settings}
		for _, q := range c.Outcomes() {
			facts.Outcomes = append(facts.Outcomes, outcomeOf(&q, b.races()))
		}
		b.Cases = append(b.Cases, facts)
	}
	return b
}

// unrepeatable matches the ids and paths in a plan.
var unrepeatable = regexp.MustCompile(`#\d+|plan_id=\d+|QueryStage \d+|\*\(\d+\)|Location: [^\]]*\]`)

func outcomeOf(q *results.Query, races bool) outcome {
	o := outcome{
		Initial: checksum(plantext.Shape(q.InitialPlan)), Text: checksum(unrepeatable.ReplaceAllString(q.FinalPlan, "")),
		Shape: plantext.Shape(q.FinalPlan), Rules: q.FiredRules(),
	}
	rules := map[results.StageRef][]string{}
	for _, decision := range q.Decisions {
		if !decision.Fired {
			o.declined = append(o.declined, decision)
			continue
		}
		for _, ref := range decision.Stages {
			if !slices.Contains(rules[ref], decision.Rule) {
				rules[ref] = append(rules[ref], decision.Rule)
			}
		}
	}
	for _, stage := range q.Stages {
		if stage.Dropped {
			continue
		}
		facts := stageFacts{Subquery: stage.Subquery, ID: stage.ID, Kind: stage.Kind, Tasks: int64(len(stage.Tasks)), Rules: rules[stage.StageRef]}
		if shuffle := stage.Shuffle; shuffle != nil {
			facts.Partitions, facts.Reads = int64(len(shuffle.BytesByPartition)), int64(len(shuffle.ReadSizes()))
			if !stage.Reused {
				facts.Bytes = shuffle.Bytes()
			}
			// Spark draws range bounds from a random sample.
			if !races || shuffle.Partitioning != "rangepartitioning" {
				facts.Largest, facts.LargestRead = largest(shuffle.BytesByPartition), largest(shuffle.ReadSizes())
			}
		}
		o.Stages = append(o.Stages, facts)
	}
	return o
}

func largest(sizes []int64) int64 {
	if len(sizes) == 0 {
		return 0
	}
	return slices.Max(sizes)
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }
