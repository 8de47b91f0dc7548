package source

import (
	"errors"
)

func describeCSV(*fileTable, func(string) bool) (storage, error) { return nil, errors.ErrUnsupported }
