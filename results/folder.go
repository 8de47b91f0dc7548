package results

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/aqebench/aqebench/internal/replace"
)

// The files of a run folder. A folder is a run when it holds RecordFile; the others may be missing.
const (
	RecordFile       = "run.json"
	SummaryFile      = "summary.json"
	TimingsFile      = "timings.txt"
	CPUProfileFile   = "cpu.pprof"
	AllocProfileFile = "alloc.pprof"
)

// Profiles holds a run's profiles as runtime/pprof writes them. Either may be nil.
type Profiles struct {
	CPU, Alloc []byte
}

// Write makes dir the run's folder, and first fills in the run's hot functions from the profiles.
// An earlier run in dir is replaced, and nothing there changes until every new file is safely on disk.
func Write(dir string, run *Run, profiles Profiles) error {
	run.Format = FormatVersion
	if err := run.noteHotFunctions(profiles); err != nil {
		return err
	}
	record, err := json.Marshal(run)
	if err != nil {
		return err
	}
	record = append(record, '\n')
	summary, err := json.Marshal(summaryFile{Summary: run.Summary(), RecordCRC: crc32.ChecksumIEEE(record)})
	if err != nil {
		return err
	}
	var timings bytes.Buffer
	if err := WriteBenchmarks(&timings, run); err != nil {
		return err
	}
	return replace.Files(dir,
		replace.Entry{Name: CPUProfileFile, Content: profiles.CPU},
		replace.Entry{Name: AllocProfileFile, Content: profiles.Alloc},
		replace.Entry{Name: TimingsFile, Content: timings.Bytes()},
		replace.Entry{Name: RecordFile, Content: record},
		replace.Entry{Name: SummaryFile, Content: summary},
	)
}

// Read loads the run in a folder. The error for a damaged or newer record names its file.
func Read(dir string) (*Run, error) {
	path := filepath.Join(dir, RecordFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a run folder: %w", dir, err)
	}
	run := &Run{Dir: dir}
	// Unmarshal carries on past a field whose type has changed, so a newer record's version is known.
	err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), run)
	if err := CheckFormat(path, run.Format, err); err != nil {
		return nil, err
	}
	return run, nil
}

// CheckFormat explains why the file at path cannot be used, given the version that it states and the error from decoding it.
// It returns nil for a sound file.
func CheckFormat(path string, format int, err error) error {
	switch {
	case format > FormatVersion:
		return fmt.Errorf("%s: the record is in format %d and this aqebench reads up to %d; upgrade it", path, format, FormatVersion)
	case err != nil:
		return fmt.Errorf("%s: the record is damaged: %w", path, err)
	case format < 1:
		return fmt.Errorf("%s: not a run record: it has no format version", path)
	}
	return nil
}
