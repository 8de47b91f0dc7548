package main

import (
	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/backend"
)

func (f *engineFlags) openLocal(*cobra.Command) (backend.Engine, error) {
	return nil, backend.ErrUnsupported
}
