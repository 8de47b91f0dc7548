package source

import (
	"errors"
)

func describeParquet(*fileTable, func(string) bool) (storage, error) {
	return nil, errors.ErrUnsupported
}

func describeCSV(*fileTable, func(string) bool) (storage, error) { return nil, errors.ErrUnsupported }
