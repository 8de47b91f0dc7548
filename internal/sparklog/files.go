package sparklog

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// logFiles lists the files of the log at path in the order in which they were written, and what is amiss with them.
func logFiles(path string) (files, warnings []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, nil, err
	}
	type part struct {
		name  string
		index int
	}
	var parts []part
	var others []string
	rolled := regexp.MustCompile(`^events_(\d{1,9})_`)
	first := 1
	for _, entry := range entries {
		name := entry.Name()
		if match := rolled.FindStringSubmatch(name); match != nil {
			index, _ := strconv.Atoi(match[1])
			parts = append(parts, part{name, index})
			if strings.HasSuffix(name, ".compact") {
				first = max(first, index)
			}
		} else if !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "appstatus_") {
			others = append(others, name)
		}
	}
	if len(parts) == 0 {
		return onlyLog(path, others)
	}

	// A compacted file stands for all before it, and for the file of its own index, which sorts just ahead of it.
	slices.SortStableFunc(parts, func(a, b part) int { return a.index - b.index })
	next := first
	for i, p := range parts {
		if p.index < first || i+1 < len(parts) && parts[i+1].index == p.index {
			continue
		}
		if p.index != next {
			warnings = append(warnings, fmt.Sprintf("%s has no events_%d file, so queries are missing or incomplete", path, next))
		}
		files, next = append(files, filepath.Join(path, p.name)), p.index+1
	}
	return files, warnings, nil
}

// onlyLog accepts the folder that spark.eventLog.dir names, as long as one application wrote to it.
func onlyLog(dir string, names []string) (files, warnings []string, err error) {
	switch len(names) {
	case 0:
		return nil, nil, fmt.Errorf("%s holds no event log", dir)
	case 1:
		return logFiles(filepath.Join(dir, names[0]))
	}
	return nil, nil, fmt.Errorf("%s is not one application's event log; name one of the %d entries in it, such as %s",
		dir, len(names), filepath.Join(dir, names[0]))
}

// maxWindow bounds the memory that a zstd frame may ask for. Spark's own need 8 MB at most, below level 20.
const maxWindow = 128 << 20

// decompress goes by a file's first bytes, because a log keeps its codec when it loses its extension.
func decompress(file io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(file, 1<<16)
	head, _ := buffered.Peek(8) // a shorter file is plain text, and its reader will meet any error again
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case starts("\x1f\x8b"):
		return gzip.NewReader(buffered)
	case starts("PK\x03\x04"):
		return nil, fmt.Errorf("this is a zip archive; unpack it and name the log inside")
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return nil, fmt.Errorf("this is UTF-16 text, and Spark writes UTF-8; save it as UTF-8")
	}
	for magic, codec := range map[string]string{
		"LZ4Block": "lz4", "\x04\x22\x4d\x18": "lz4", "\x82SNAPPY": "snappy", "ZV": "lzf", "BZh": "bzip2", "\xfd7zXZ": "xz",
	} {
		if starts(magic) {
			return nil, fmt.Errorf("the log is compressed with %s, and only zstd, gzip and plain logs are read; "+
				"have Spark write it with spark.eventLog.compression.codec=zstd", codec)
		}
	}
	return io.NopCloser(buffered), nil
}
