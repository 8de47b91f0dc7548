package memory

import (
	"os"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/types"
)

// File is a temporary file that only grows. It is safe for concurrent use.
type File struct {
	account *Account
	file    *os.File
	end     atomic.Int64
	named   bool
}

// NewFile creates a file in the system's temporary folder. It lasts until it or the account is closed.
func (a *Account) NewFile() (*File, error) {
	file, err := os.CreateTemp("", "aqebench-spill-")
	if err != nil {
		return nil, a.spillError(err)
	}
	// Where an open file can lose its name, not even a killed process leaves it behind.
	f := &File{account: a, file: file, named: os.Remove(file.Name()) != nil}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.files == nil {
		a.files = map[*File]struct{}{}
	}
	a.files[f] = struct{}{}
	return f, nil
}

// Append writes data to the end of the file and returns where it starts.
func (f *File) Append(data []byte) (int64, error) {
	at := f.end.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, at); err != nil {
		return 0, f.account.spillError(err)
	}
	f.account.spilled.Add(int64(len(data)))
	return at, nil
}

// Read fills data from position at.
func (f *File) Read(data []byte, at int64) error {
	if _, err := f.file.ReadAt(data, at); err != nil {
		return f.account.spillError(err)
	}
	return nil
}

// Close deletes the file.
func (f *File) Close() {
	f.account.mu.Lock()
	delete(f.account.files, f)
	f.account.mu.Unlock()
	_ = f.file.Close() // its content is no longer wanted
	if f.named {
		_ = os.Remove(f.file.Name())
	}
}

func (a *Account) spillError(err error) error {
	return types.Errorf("SPILL_FAILED", "%s could not spill to %s: %v; make room there, point TMPDIR elsewhere or raise --memory-limit", a.operator, os.TempDir(), err)
}
