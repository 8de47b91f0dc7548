package expr

import (
	"errors"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/types"
)

// The most text, and the most array elements, that one function makes of one batch.
const (
	maxBatchBytes = 1 << 30
	maxBatchElems = maxBatchBytes / 8
)

const tooMuchText, tooManyElems = "COLUMN_TOO_LARGE", "COLLECTION_SIZE_LIMIT_EXCEEDED"

func errTooMuchText(call *Expr) error {
	return types.Errorf(tooMuchText, "%s makes more than 1 GB from one batch of rows; if no row alone does, lower %s", call.Name, conf.BatchRows.Key)
}

func errTooManyElems(call *Expr) error {
	return types.Errorf(tooManyElems, "%s makes more than %d elements from one batch of rows; if no row alone does, lower %s",
		call.Name, maxBatchElems, conf.BatchRows.Key)
}

// IsTooLarge reports whether an evaluation failed for the size of its results, and so might succeed on fewer rows.
func IsTooLarge(err error) bool {
	failure, ok := errors.AsType[*types.Error](err)
	return ok && (failure.Condition == tooMuchText || failure.Condition == tooManyElems)
}
