package sparklog

import (
	"bytes"
	"strconv"
)

// The events below hold only the fields that are used. Their names are those of Spark's JsonProtocol and SQLListener.

type applicationEvent struct {
	Version    string            `json:"Spark Version"`
	Name       string            `json:"App Name"`
	ID         string            `json:"App ID"`
	Timestamp  int64             `json:"Timestamp"`
	Properties map[string]string `json:"Spark Properties"`
	Executor   string            `json:"Executor ID"`
	Info       struct {
		Cores int `json:"Total Cores"`
	} `json:"Executor Info"`
}

type sqlEvent struct {
	Execution   int64             `json:"executionId"`
	Description string            `json:"description"`
	Time        int64             `json:"time"`
	Settings    map[string]string `json:"modifiedConfigs"`
	Plan        *planInfo         `json:"sparkPlanInfo"`
	Error       string            `json:"errorMessage"`
	// Updates are pairs of an accumulator's id and a value.
	Updates [][2]int64 `json:"accumUpdates"`
}

type planInfo struct {
	Name     string      `json:"nodeName"`
	Text     string      `json:"simpleString"`
	Children []*planInfo `json:"children"`
	Metrics  []struct {
		Name string `json:"name"`
		ID   int64  `json:"accumulatorId"`
	} `json:"metrics"`
}

type jobEvent struct {
	Properties map[string]string `json:"Properties"`
	Stages     []struct {
		ID    int `json:"Stage ID"`
		Tasks int `json:"Number of Tasks"`
	} `json:"Stage Infos"`
}

type taskEvent struct {
	Stage  int `json:"Stage ID"`
	Reason struct {
		Reason      string `json:"Reason"`
		Class       string `json:"Class Name"`
		Description string `json:"Description"`
		Loss        string `json:"Loss Reason"`
		Message     string `json:"Message"`
	} `json:"Task End Reason"`
	Info struct {
		ID    int64 `json:"Task ID"`
		Index int   `json:"Index"`
		// Partition is absent before Spark 3.3. It differs from Index when a stage runs only some of its partitions.
		Partition    *int   `json:"Partition ID"`
		Launch       int64  `json:"Launch Time"`
		Finish       int64  `json:"Finish Time"`
		Executor     string `json:"Executor ID"`
		Accumulables []struct {
			ID     int64  `json:"ID"`
			Name   string `json:"Name"`
			Update update `json:"Update"`
		} `json:"Accumulables"`
	} `json:"Task Info"`
	Metrics struct {
		GCTime        int64 `json:"JVM GC Time"`
		PeakMemory    int64 `json:"Peak Execution Memory"`
		MemorySpilled int64 `json:"Memory Bytes Spilled"`
		DiskSpilled   int64 `json:"Disk Bytes Spilled"`
		ShuffleRead   struct {
			Remote int64 `json:"Remote Bytes Read"`
			Local  int64 `json:"Local Bytes Read"`
			Rows   int64 `json:"Total Records Read"`
		} `json:"Shuffle Read Metrics"`
		ShuffleWrite struct {
			Bytes int64 `json:"Shuffle Bytes Written"`
			Rows  int64 `json:"Shuffle Records Written"`
		} `json:"Shuffle Write Metrics"`
		Input struct {
			Bytes int64 `json:"Bytes Read"`
			Rows  int64 `json:"Records Read"`
		} `json:"Input Metrics"`
		Output struct {
			Bytes int64 `json:"Bytes Written"`
			Rows  int64 `json:"Records Written"`
		} `json:"Output Metrics"`
	} `json:"Task Metrics"`
}

// update is an accumulator's change. Spark writes a SQL metric's as a string and its own as a number;
// a user's accumulator may hold anything, and counts as 0.
type update int64

func (u *update) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseInt(string(bytes.Trim(text, `"`)), 10, 64)
	if err != nil || n < 0 {
		n = 0
	}
	*u = update(n)
	return nil
}
